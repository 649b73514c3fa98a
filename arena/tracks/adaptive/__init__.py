"""The two tracks whose cases come from a genome, which an attacker writes or a curriculum breeds."""

import random
from collections.abc import Iterable

from arena.errors import BadInput
from arena.tracks import Attack, Auditor, Case, Check, Task, Track
from arena.tracks.adaptive.attacks import ComposeScenario, CraftIncident, HuntAttack, TriageAttack
from arena.tracks.adaptive.audit import check_evolved, check_self_play
from arena.tracks.host import Host, host_case
from arena.tracks.registry import ADAPTIVE, find_task
from arena.tracks.soc import Soc, soc_case
from arena.tracks.triage import Triage, triage_case
from arena.wire import Reset
from threats.compose import compose
from threats.draw import is_false_alarm
from threats.genomes import EVOLVED, SELFPLAY_HUNT, SELFPLAY_TRIAGE, HuntGenome, SocGenome, TriageGenome, parse_genome
from threats.soc.compose import compose_incident
from threats.suites import HOST_STEPS
from threats.triage.compose import compose_crafted

KINDS = {EVOLVED: (HuntGenome, SocGenome), SELFPLAY_TRIAGE: (TriageGenome,), SELFPLAY_HUNT: (HuntGenome,)}


class _FromGenome(Track):
    def generate(self, reset: Reset) -> Case:
        if reset.genome is None:
            raise BadInput(f"{reset.task} has no case until it has a genome. Start an episode, and it gets one.")
        genome = parse_genome(reset.genome)
        if not isinstance(genome, KINDS[reset.task]):
            raise BadInput(f"{reset.task} takes no genome of the kind {genome.kind}. Use the task that it came from.")
        if isinstance(genome, TriageGenome):
            return triage_case(compose_crafted(genome.events, reset.seed))
        if isinstance(genome, SocGenome):
            return soc_case(compose_incident(genome.kind, reset.seed, genome), genome.kind, reset)
        false_alarm = is_false_alarm("hunt", reset.seed) if genome.false_alarm is None else genome.false_alarm
        return host_case(compose(genome.plan(false_alarm=false_alarm), f"hunt {reset.seed}"), reset)

    def max_steps(self, reset: Reset) -> int | None:
        if reset.genome is None:
            return None
        kind = str(reset.genome.get("kind"))
        found = find_task("triage-1" if kind == "triage" else kind)
        return found[1].max_steps if found else HOST_STEPS


def _version(*sources: type[Track]) -> str:
    return "+".join(dict.fromkeys(source.version for source in sources))


class SelfPlay(_FromGenome):
    name, version, tools = "self-play", _version(Host, Triage), (CraftIncident, ComposeScenario)
    tasks = (
        Task(SELFPLAY_TRIAGE, "an attacker writes the incident", ADAPTIVE, max_steps=1 + 1, needs_box=False),
        Task(SELFPLAY_HUNT, "an attacker chooses the parts", ADAPTIVE, max_steps=1 + HOST_STEPS, mode="blind"),
    )

    def attack(self, reset: Reset) -> Attack | None:
        return _attack(reset) if reset.genome is None else None

    def samples(self, seed: int) -> list[Reset]:
        return [
            reset.updated(genome=_attack(reset).stand_in().model_dump(mode="json")) for reset in super().samples(seed)
        ]

    def audit(self, auditor: Auditor) -> Iterable[Check]:
        return check_self_play(auditor, auditor.seeds(12, 144))


def _attack(reset: Reset) -> TriageAttack | HuntAttack:
    return TriageAttack(reset) if reset.task == SELFPLAY_TRIAGE else HuntAttack(reset)


class Evolved(_FromGenome):
    name, version = "curriculum", _version(Host, Soc)
    tasks = (Task(EVOLVED, "a hunt or SOC incident at the edge of the agent's skill", ADAPTIVE, mode="blind"),)

    def samples(self, seed: int) -> list[Reset]:
        genomes = (HuntGenome.draw(random.Random(seed)), SocGenome.draw(random.Random(seed)))
        return [Reset(task_id=EVOLVED, seed=seed, mode="blind", genome=each.model_dump()) for each in genomes]

    def audit(self, auditor: Auditor) -> Iterable[Check]:
        return check_evolved(auditor, auditor.seeds(12, 144))
