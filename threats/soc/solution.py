"""The reference solution. Each investigating tool call comes with a shell command that shows the same records."""

import shlex
from collections.abc import Iterator, Sequence
from typing import get_args

from threats.scenario import Step
from threats.soc.incident import Evidence, Measure, Truth
from threats.soc.library import LOGS, LOOKUPS, PAGE, holding_all, naming_any, path_of
from threats.soc.story import Story


class _Investigation:
    def __init__(self, story: Story, lines: dict[str, list[str]]) -> None:
        self._story, self._lines = story, lines
        self._shown = ""

    def steps(self) -> Iterator[Step]:
        story = self._story
        yield Step(f"cat {path_of('alert')}", "I start with the alert.", tool="examine_alert")
        for evidence in story.evidence:
            if not all(record in self._shown for record in evidence.records):
                yield self._follow(evidence)
        if story.real and story.harm.hosts:
            yield self._look_up("inspect_endpoint", sorted(story.harm.hosts), "What are these hosts worth?")
        yield self._look_up("check_threat_intel", list(story.indicators), "What is known of these indicators?")

    def _follow(self, evidence: Evidence) -> Step:
        key, record = evidence.key, self._story.records[evidence.records[0]]
        thought = f"I follow {key}. {evidence.finding}"
        if record.source not in LOGS:
            is_host = key in self._story.company.servers or key.startswith("ws-")
            tools = [name for name, lookup in LOOKUPS.items() if record.source in lookup.sources]
            subjects = [self._story.records[each].values[0] for each in evidence.records]
            return self._look_up(tools[0] if is_host else tools[-1], subjects, thought, evidence.records)
        everywhere = holding_all((line for log in LOGS for line in self._lines[log]), [key])
        if len(everywhere) <= PAGE:
            self._shown += "".join(everywhere)
            command = f"grep -hF {shlex.quote(key)} {path_of(LOGS[0]).replace(LOGS[0], '*')}"
            return Step(command, thought, (key,), evidence.records, tool="correlate_events", args={"indicator": key})
        self._shown += "".join(holding_all(self._lines[record.source], [key])[:PAGE])
        command = f"grep -F {shlex.quote(key)} {path_of(record.source)}"
        args = {"source": record.source, "query": key}
        return Step(command, thought, (key,), evidence.records, tool="query_logs", args=args)

    def _look_up(self, tool: str, names: list[str], thought: str, shows: Sequence[str] = ()) -> Step:
        argument, sources = LOOKUPS[tool]
        self._shown += "".join(naming_any((line for source in sources for line in self._lines[source]), names))
        patterns = [word for name in names for word in ("-e", f'"{name}"')]
        command = shlex.join(["grep", "-hF", *patterns, *map(path_of, sources)])
        return Step(command, thought, tuple(names), tuple(shows), tool=tool, args={argument: names})


def write_solution(story: Story, lines: dict[str, list[str]], truth: Truth) -> tuple[Step, ...]:
    return (*_Investigation(story, lines).steps(), *_response(story, truth))


def _response(story: Story, truth: Truth) -> Iterator[Step]:
    def act(tool: str, thought: str, follows: Sequence[str] = (), **args: object) -> Step:
        return Step("", thought, tuple(follows), fixes=True, tool=tool, args=args)

    cited = [evidence.records[0] for evidence in story.evidence]
    summary = " ".join(evidence.finding for evidence in story.evidence)
    if not truth.real:
        yield act("close_as_false_positive", "All of it is approved work.", cited, reason=summary, evidence=cited)
        return
    yield act("classify_severity", "I apply the runbook.", severity=truth.severity, category=truth.category)
    for measure in get_args(Measure):
        if targets := sorted(target for kind, target in truth.containment if kind == measure):
            yield act("contain_threat", "I contain what the attacker holds.", targets, action=measure, targets=targets)
    if truth.teams:
        yield act("escalate", "The runbook says who must know.", to=sorted(truth.teams))
    facts = {"affected": sorted(truth.affected), "indicators": list(story.indicators), "evidence": cited}
    follows = [fact for each in facts.values() for fact in each]
    yield act("submit_report", "I report what I saw.", follows, summary=summary, **facts)
