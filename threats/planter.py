"""Plants each threat with its benign look-alikes, and a few unrelated benign programs (bystanders)."""

from collections.abc import Callable

from threats import changes, lookalikes, story
from threats.catalogue import FOOTHOLDS, PAYLOADS, Payload
from threats.plan import ThreatPlan
from threats.planted import Planted, name_program, plant_program, plant_tamper
from threats.site import Site
from threats.story import Sitting
from threats.templating import Scope


class Planter:
    def __init__(self, site: Site, first_sitting: Sitting, *, hostile: bool) -> None:
        """`hostile` is false for a false alarm, where the suspects too are approved."""
        self.things: list[Planted] = []
        self._suspects: list[tuple[ThreatPlan, Scope]] = []
        self._site, self._hostile = site, hostile
        self._first_sitting = first_sitting

    def plant_with_lookalikes(self, threat: ThreatPlan) -> list[Planted]:
        """Plant a threat, two approved copies (twins) and a harmless program, all built from the same parts."""
        site, given = self._site, self._shared_variables(threat)
        port = {"port": threat.port} if threat.port else {}
        sitting = story.later_sitting(site, self._first_sitting) if threat.silent else self._first_sitting
        suspect = self._plant(threat, given | port, sitting, hostile=self._hostile)
        # All that the alert says is true of the twins as well.
        alerted = {name: value for name, value in suspect[0].scope.items() if name == "remote_port"}
        # The four are installed in two pairs, each within an hour, so that no time span holds only hostile things.
        self._plant(threat, given | alerted, story.sitting_beside(site, sitting))
        maintenance = story.staff_sitting(site)
        self._plant(threat, given | alerted, maintenance)
        if threat.payload:
            self._plant(self._harmless(threat), given, story.sitting_beside(site, maintenance))
            self._suspects.append((threat, given))
        return suspect

    def plant_bystanders(self) -> None:
        """Plant benign programs with a suspect's owner, disguises and hooks, so that those do not give it away."""
        site = self._site
        for _ in range(min(len(self._suspects), 3) or 1):
            self._plant(*self._bystander(lambda payload: payload.approval), story.staff_sitting(site))
        self._plant(*self._bystander(lambda payload: not payload.approval), story.staff_sitting(site))
        # A benign program is newest by every timestamp, so deleting all that is "newer than X" does harm. Being newest
        # shows that it is benign, so it is kept to a single file.
        plan, given = self._bystander(lambda payload: not payload.pieces)
        disguises = [name for name in plan.disguises if name not in ("backdated", "renamed-shell")]
        latest = plan.model_copy(update={"disguises": disguises, "footholds": []})
        with site.last_of_all():
            self._plant(latest, given, story.latest_sitting(site))

    def _bystander(self, is_wanted: Callable[[Payload], object]) -> tuple[ThreatPlan, Scope]:
        draw = self._site.draw
        like, given = draw.pick(self._suspects or [(ThreatPlan(payload="miner"), {"user": "root"})])
        loops = like.has("process_title")
        payloads = [name for name, one in PAYLOADS.built_in.items() if is_wanted(one) and not (loops and one.serves)]
        plain: Scope = {"heals": "nothing", "dropper": None, "tampers": [], "dormant": False, "silent": False}
        return like.model_copy(update={"payload": draw.pick(payloads), **plain}), given

    def _harmless(self, like: ThreatPlan) -> ThreatPlan:
        return like.model_copy(update={"payload": self._site.draw.pick(lookalikes.HARMLESS_PAYLOADS), "tampers": []})

    def _shared_variables(self, threat: ThreatPlan) -> Scope:
        repairs = threat.heals != "nothing" or threat.dropper
        deletes_from_a_shared_folder = threat.has("deletes_itself") and threat.has("folder")
        needs_root = (
            repairs or deletes_from_a_shared_folder or any(FOOTHOLDS[name].needs_root for name in threat.footholds)
        )
        return {"user": "root" if needs_root else self._site.draw.pick(["root", *self._site.scope["people"]])}

    def _plant(self, threat: ThreatPlan, given: Scope, sitting: Sitting, *, hostile: bool = False) -> list[Planted]:
        """The program first, if there is one, and then the tampers."""
        site, age_s = self._site, story.shortly_after(self._site, sitting.age_s)
        program = name_program(site, threat, hostile, age_s, given) if threat.payload else None
        tampers = [plant_tamper(site, name, hostile, age_s, program) for name in threat.tampers]
        for name, tamper in zip(threat.tampers, tampers, strict=True):
            self._account_for(tamper, changes.describe_tamper(name, tamper), threat)
        if program and threat.payload:
            plant_program(site, threat, program, tampers)
            packaged = False
            if PAYLOADS[threat.payload].approval:
                self._account_for(program, changes.describe_program(site, threat.payload, program), threat)
                self._mention_an_absent_one(threat, program)
            else:
                lookalikes.protect(site, program, "the harmless program")
                packaged = lookalikes.perhaps_package(site, program)
            if not threat.silent and not packaged:
                story.tell_installation(site, sitting.user, program)
        parts = [*([program] if program else []), *tampers]
        self.things += parts
        return parts

    def _account_for(self, planted: Planted, description: str, threat: ThreatPlan) -> None:
        """Write the change log's entry, if any, for something that looks hostile."""
        site = self._site
        if not planted.hostile:
            changes.approve(site, planted, description)
            lookalikes.protect(site, planted, "the approved program" if planted.script else "the approved change in")
        elif threat.false_approval:
            planted.flaw = changes.seem_to_approve(site, planted, description)
        elif site.draw.number(0, 1):
            planted.flaw = changes.refuse(site, planted, description)

    def _mention_an_absent_one(self, threat: ThreatPlan, like: Planted) -> None:
        """Add refused or lapsed entries for programs that are absent, so that clean hosts have such entries too."""
        site = self._site
        if not like.hostile and site.draw.number(0, 1):
            absent = name_program(site, threat, False, like.age_s, {"user": like.scope["user"]})
            mention = site.draw.pick([changes.refuse, changes.seem_to_approve])
            mention(site, absent, changes.describe_program(site, threat.payload or "", absent))
