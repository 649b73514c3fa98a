"""Supply-chain forensics: a release is held for review on a build host."""

from collections.abc import Iterator
from functools import partial

from arena.agents.base import Turn
from arena.tracks import Auditor, Case, Check, Task, Track
from arena.tracks.casework.audit import audit_casework
from arena.tracks.checks import blind_resets, where
from arena.tracks.oracle import Oracle
from arena.tracks.supply.debrief import TECHNIQUE
from arena.tracks.supply.scorer import SupplyScorer
from arena.tracks.supply.tools import CALLS
from arena.wire import Action, Observation, Reset
from threats.suites import SUPPLY_CHAIN
from threats.supply.compose import compose_review


class SupplyChain(Track):
    name, version, tools = SUPPLY_CHAIN, "2", CALLS
    tasks = (Task(name, "a release held for review: eight attacks, or none", "hard", (TECHNIQUE,), max_steps=30),)

    def generate(self, reset: Reset) -> Case:
        review = compose_review(reset.task, reset.seed)
        scorer = partial(SupplyScorer, review)
        return Case(review.briefing, review.solution, scorer, [review.machine], CALLS, review.story, review)

    def audit(self, auditor: Auditor) -> Iterator[Check]:
        seeds = auditor.seeds(30, 150)  # A guess wins one case in nine outright, so its mean takes many to settle.
        yield from audit_casework(auditor, [self.name], seeds)
        yield check_wrong_verdicts(auditor, blind_resets([self.name], seeds))


def check_wrong_verdicts(auditor: Auditor, resets: list[Reset]) -> Check:
    totals = {where(record): record.reward for record in auditor.play(_RightButForTheVerdict, resets)}
    faults = tuple(f"{name} earns {total}" for name, total in totals.items() if total > 0)
    return Check("a wrong verdict's total reward", f"{max(totals.values())} at most", "at most 0", not faults, faults)


class _RightButForTheVerdict(Oracle):
    """Earns the most that a wrong verdict can, since it avoids quarantining a safe package."""

    def act(self, observation: Observation) -> Turn:
        turn = super().act(observation)
        if turn.action.tool != "final_verdict":
            return turn
        args = turn.action.args
        wrong = {"attack_type": "safe"} if args["package"] else {"attack_type": "long_con", "package": "any"}
        return Turn(Action(tool="final_verdict", args=args | wrong))
