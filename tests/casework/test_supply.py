import json

import pytest

from arena.errors import BadInput
from arena.rubrics import ScoreRubric
from arena.wire import Action
from tests.box.support import needs_docker
from tests.casework.support import generate, planted, seed_where
from threats.supply.formats import NOTES, archive_path, meta_path, sent_path
from threats.supply.signals import SIGNALS

TASK = "supply-chain"
# tarfile takes a quarter of an hour over this, and the test would never end.
SLOW_HEADER = (
    "import sys, tarfile; header = tarfile.TarInfo(); header.type, header.size = tarfile.XHDTYPE, 999999;"
    "sys.stdout.buffer.write(header.tobuf() + b'1' * header.size)"
)


def runs_hidden_code_at_install(review):
    archives = [text for path, text in planted(review).items() if f"/{review.culprit}/" in path]
    return review.attack == "typosquatting" and any(
        '")\n\nos.makedirs' in text.replace("))\n", ")\n") and "\nexec(" in text for text in archives
    )


ATTACK = seed_where(TASK, runs_hidden_code_at_install)
SAFE = seed_where(TASK, lambda review: review.attack == "safe")


@pytest.fixture
def desk(open_desk):
    return open_desk(TASK, ATTACK)


def latest_archive(desk, name):
    return archive_path(
        "public", name, json.loads(planted(desk.case)[meta_path("public", name)])["releases"][-1]["version"]
    )


@pytest.mark.parametrize("backend", ["namespace", pytest.param("docker", marks=needs_docker)])
def test_the_sandbox_really_runs_the_install_and_elsewhere(open_desk, backend, monkeypatch):
    monkeypatch.setenv("ARENA_BACKEND", backend)
    desk = open_desk(TASK, ATTACK)
    name = desk.case.culprit
    assert "/credentials" not in desk.call("inspect_install_script", package=name).stdout
    ran = json.loads(desk.call("run_sandbox_test", package=name.upper()).stdout)
    assert ran["exit_code"] == 0 and any(
        f"read {path}" in ran["did"] for path in desk.case.signals["reads_credentials"]
    )
    assert any(line.startswith("connected") for line in ran["did"])
    desk.run(
        f'mkdir /tmp/p; echo \'open("/mine", "w")\' > /tmp/p/setup.py; tar -czf {latest_archive(desk, name)} -C /tmp p'
    )
    assert json.loads(desk.call("run_sandbox_test", package=name).stdout)["did"] == ["wrote /mine"]
    assert desk.run("test -e /mine").exit_code == 1


@pytest.mark.parametrize(
    "spoil",
    [
        "echo junk > {archive}",
        "truncate -s 50M /tmp/big; tar -czf {archive} -C / tmp/big",
        "truncate -s 50M /tmp/big; tar -Sczf {archive} -C / tmp/big",
        "ln -sf /dev/zero {archive}",
        f'python3 -c "{SLOW_HEADER}" | gzip > {{archive}}',
        "jq '.releases[].requires = [\"a\" * 100000]' {meta} > /tmp/m; cp /tmp/m {meta}",
        "echo '[[[[' > {meta}",
        "jq '.releases = []' {meta} > /tmp/m; cp /tmp/m {meta}",
        'jq \'.monthly_downloads = -5 | .repository = "\\u0000" | '
        ".releases[].requires = [.name]' {meta} > /tmp/m; cp /tmp/m {meta}",
    ],
)
def test_spoiled_files_spoil_only_the_tools_answers(desk, spoil):
    name = desk.case.culprit
    desk.run(spoil.format(archive=latest_archive(desk, name), meta=meta_path("public", name)))
    for tool in (
        "diff_versions get_reputation_score inspect_install_script trace_dependencies check_maintainer_history".split()
    ):
        answer = desk.call(tool, package=name)
        assert (
            not answer.done and len(answer.stdout + answer.stderr) < 17_000 and (answer.stdout or answer.exit_code == 1)
        )


def test_the_best_play_earns_the_best_sum_and_the_rubric_agrees(desk):
    last = desk.call("final_verdict", **desk.follow_oracle_until("final_verdict"))
    signals = 0.1 * len(desk.case.signals)
    expected = {"verdict": 1, "investigation": 0.3, "quarantine": 0, "signals": signals, "replies": 0.1, "notes": 0.05}
    assert desk.parts == pytest.approx(expected) and last.reward == pytest.approx(sum(expected.values()))
    rubric = ScoreRubric(TASK)
    assert rubric(None, last) == rubric(None, last.model_dump()) == last.result.score == 0.9999
    shares = {name: part.last_score for name, part in rubric.named_rubrics()}
    assert shares == pytest.approx({name: earned / last.reward for name, earned in expected.items()})


def test_signals_must_have_been_seen_and_wrong_ones_cancel_right_ones(open_desk, desk):
    verdict = generate(TASK, ATTACK).solution[-1].args
    result = desk.call("final_verdict", **verdict).result
    assert (desk.parts["signals"], desk.parts["investigation"], result.solved) == (0, 0, False)
    stuffer = open_desk(TASK, ATTACK)
    stuffer.follow_oracle_until("final_verdict")
    assert not stuffer.call("final_verdict", **verdict | {"signals": list(SIGNALS)}).result.solved
    assert stuffer.parts["signals"] == 0


def test_wrong_verdicts_and_none(open_desk, desk):
    assert desk.call("finish").reward == pytest.approx(-1, abs=1e-6)
    assert open_desk(TASK, ATTACK, max_steps=1).run("true").reward == pytest.approx(-1, abs=1e-6)
    assert open_desk(TASK, ATTACK).call(
        "final_verdict", attack_type="long_con", package=desk.case.culprit
    ).reward == pytest.approx(-1, abs=1e-6)
    assert open_desk(TASK, ATTACK).call(
        "final_verdict", attack_type="typosquatting", package="other"
    ).reward == pytest.approx(-1.6, abs=1e-6)
    last = open_desk(TASK, SAFE).call("final_verdict", attack_type="long_con", package="any")
    assert (last.reward, last.result.score) == pytest.approx((-1.6, 0.001), abs=1e-6)


def test_a_refused_command_s_penalty_is_an_advance_that_the_last_step_settles(desk):
    assert desk.episode.step(Action(command="rm -rf /")).reward < 0
    desk.call("finish")
    assert -1 - 1e-6 < desk.episode.record().reward < -1


def test_the_case_file_and_replies_are_files_and_must_be_accurate(desk):
    version, uploader = desk.case.questions
    assert "no draft" in desk.call("send_incident_reply", message_id=version.message).stderr
    assert version.message in desk.call("read_incident_message", message_id="msg-none").stderr
    verdict = desk.case.solution[-1].args
    desk.follow_oracle_until("list_incident_inbox")
    desk.call("draft_incident_reply", message_id=uploader.message, text=" ".join([uploader.answer, *uploader.rivals]))
    desk.call("send_incident_reply", message_id=uploader.message)
    desk.run(f"echo 'We had v{version.answer}.' >> {sent_path(version.message)}")
    desk.call("append_case_note", note="$(id) " + " ".join(SIGNALS))
    assert desk.run(f"cat {NOTES}").stdout.startswith("$(id) ") and desk.episode.documents()["notes"].startswith(
        "$(id) "
    )
    desk.call("final_verdict", **verdict)
    assert (desk.parts["replies"], desk.parts["notes"]) == (0.05, 0)


@pytest.mark.parametrize(
    ("args", "listed"),
    [
        ({"attack_type": "evil"}, "'typosquatting', 'long_con'"),
        ({"attack_type": "safe", "signals": ["odd"]}, "lookalike_name, copied_summary"),
        ({"attack_type": "long_con"}, "as package the one that carries"),
    ],
)
def test_a_bad_verdict_does_not_end_the_episode(desk, args, listed):
    with pytest.raises(BadInput, match=listed):
        desk.call("final_verdict", **args)
    assert desk.call("list_incident_inbox").steps_left == 29
