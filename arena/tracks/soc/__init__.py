"""SOC incidents: an alert, a day of a company's records, and tools to investigate and respond with."""

from collections.abc import Iterable
from functools import partial

from arena.tracks import Auditor, Case, Check, Task, Track
from arena.tracks.casework.audit import audit_casework
from arena.tracks.registry import max_steps
from arena.tracks.soc.scorer import SocScorer
from arena.tracks.soc.tools import CALLS
from arena.wire import Reset
from grader.soc.rubric import quick_steps
from threats.genomes.soc import TECHNIQUES
from threats.soc.compose import compose_incident
from threats.soc.incident import Incident


class Soc(Track):
    name, version, tools = "soc", "2", CALLS
    tasks = tuple(
        Task(name, title, level, TECHNIQUES[name], max_steps=steps)
        for name, level, title, steps in (
            ("soc-phishing", "easy", "a reported mail", 20),
            ("soc-lateral", "medium", "brute force, then lateral movement", 25),
            ("soc-ransomware", "medium-hard", "files encrypted on a share", 25),
            ("soc-insider", "hard", "an upload that looks legitimate", 30),
            ("soc-supply-chain", "hard", "a vendor's signed update", 30),
            ("soc-apt", "expert", "a zero-day, and DNS tunnelling", 35),
        )
    )

    def generate(self, reset: Reset) -> Case:
        return soc_case(compose_incident(reset.task, reset.seed), reset.task, reset)

    def audit(self, auditor: Auditor) -> Iterable[Check]:
        return audit_casework(auditor, [task.id for task in self.tasks], auditor.seeds(10, 50))


def soc_case(incident: Incident, kind: str, reset: Reset) -> Case:
    steps = max_steps(reset)
    scorer = partial(SocScorer, incident, steps, TECHNIQUES[kind])
    briefing = f"{incident.briefing}\nYou have {steps} steps. Taking more than {quick_steps(steps)} earns less.\n"
    return Case(briefing, incident.solution, scorer, [incident.machine], CALLS, incident.story, incident)
