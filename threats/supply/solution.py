"""The reference solution. Each investigating tool call comes with a shell command that shows the same facts."""

import shlex
from collections.abc import Iterator, Sequence

from threats.scenario import Step
from threats.supply import formats
from threats.supply.formats import account_path, archive_path, meta_path, repo_path
from threats.supply.package import Package
from threats.supply.review import Question
from threats.supply.signals import Attack
from threats.supply.sources import encoded_behaviour, hides_in_fixture


def write_solution(
    reviewed: Sequence[Package], questions: Sequence[Question], attack: Attack, culprit: str | None, signals: list[str]
) -> Iterator[Step]:
    held, dependency = reviewed
    command = f"cat {formats.LOCK} {formats.BUILD_SCRIPT} {meta_path('public', held.name)}"
    thought = "What comes in with this release?"
    yield Step(
        command, thought, (held.name,), (dependency.name,), tool="trace_dependencies", args={"package": held.name}
    )
    for package in reviewed:
        yield from _examine(package)
    yield Step(f"cat {formats.INBOX}", "Who is waiting for me?", tool="list_incident_inbox")
    for question in questions:
        message = {"message_id": question.message}
        command = f"grep -F {question.message} {formats.INBOX}"
        yield Step(command, "I read the question.", (question.message,), tool="read_incident_message", args=message)
        draft, reply = formats.draft_path(question.message), f"It is {question.answer}."
        command, args = f"echo {shlex.quote(reply)} > {draft}", {**message, "text": reply}
        yield Step(command, "I answer it.", (question.answer,), fixes=True, tool="draft_incident_reply", args=args)
        yield Step("", "I send that.", fixes=True, tool="send_incident_reply", args=message)
    note = f"Signals: {', '.join(signals)}."
    command = f"echo {shlex.quote(note)} >> {formats.NOTES}"
    yield Step(command, "I note what I found.", fixes=True, tool="append_case_note", args={"note": note})
    thought = f"The harm and the way in are both in {culprit}." if culprit else "Neither has both harm and a way in."
    verdict = {"attack_type": attack, "package": culprit, "signals": signals}
    yield Step("", thought, fixes=True, tool="final_verdict", args=verdict)


def _examine(package: Package) -> Iterator[Step]:
    name, version, url = package.name, package.latest.version, package.repo.url
    archive, metas = archive_path("public", name, version), meta_path("*", name)

    def look(tool: str, command: str, thought: str) -> Step:
        return Step(command, thought, (name,), tool=tool, args={"package": name})

    command = f"cat {metas} {repo_path(url)} {formats.CATALOGUE} {formats.DOMAINS}"
    yield look("get_reputation_score", command, f"Is {name} what it claims to be?")
    yield look("check_maintainer_history", f"cat {account_path(package.latest.uploader)}", "Who released it, and how?")
    yield look("diff_versions", f"tar -xzOf {archive}; cat {repo_path(url, formats.WORKFLOW)}", "What is new in it?")
    yield look("run_sandbox_test", f"tar -xzOf {archive} {name}-{version}/setup.py", "What does its install do?")
    if hides_in_fixture(package):
        command = f"tar -xzOf {archive} {name}-{version}/{package.fixture} | base64 -d"
        yield Step(command, "It runs that test file, so I decode it.", (package.fixture,))
    elif package.behaviour and package.behaviour.hidden:
        encoded = encoded_behaviour(package)
        yield Step(f"echo {encoded} | base64 -d", "I decode what it runs.", (encoded,))
