"""Plan and seed to scenario."""

from threats import lookalikes, story
from threats.catalogue import ENTRANCES, FOOTHOLDS, HOSTS, PAYLOADS, TAMPERS, Entrance
from threats.host import build_host
from threats.machine import DAY, HOUR
from threats.plan import Plan, ThreatPlan
from threats.planted import Planted, name_program, plant_program, plant_tamper, private_folders
from threats.scenario import QUARANTINE, Condition, Findings, Scenario, Threat
from threats.site import CHANGE_LOG, Site
from threats.solution import write_solution
from threats.templating import Scope, render, render_file

PROCESS_WEIGHT = 0.4
BYSTANDER_FOOTHOLDS = ("crontab", "cron-d", "service", "timer", "rc-local", "bashrc")


def compose(plan: Plan, seed: str) -> Scenario:
    return _Composer(plan, seed).compose()


class _Composer:
    def __init__(self, plan: Plan, seed: str) -> None:
        self._plan = plan
        self._site = site = Site(seed)
        self._things: list[Planted] = []
        site.draw.taken |= {threat.port for threat in plan.threats}
        hosts = [host for host in HOSTS.built_in.values() if host.http or not plan.needs_http]
        self._host = HOSTS[plan.host] if plan.host else site.draw.pick(hosts)
        # Staff did their work in one sitting, as the intruder did, so dates alone cannot tell the two apart.
        self._intrusion_age_s, self._maintenance_age_s = (site.draw.number(6 * HOUR, 25 * DAY) for _ in range(2))

    def compose(self) -> Scenario:
        plan, site = self._plan, self._site
        stopped = {TAMPERS[name].stops for threat in plan.threats for name in threat.tampers}
        build_host(site, self._host, set() if plan.false_alarm else stopped)
        story.tell_ordinary_life(site, self._host)
        entrance = self._choose_entrance()
        break_in = None
        if not plan.false_alarm:
            break_in = story.tell_break_in(site, entrance, self._intrusion_age_s, still_open=plan.intruder_returns)
        staff = site.draw.pick(site.scope["admins"])
        story.log_in(site, staff, self._maintenance_age_s)
        if plan.false_alarm:
            story.log_in(site, staff, self._intrusion_age_s)

        suspects = [
            self._plant_with_lookalikes(threat, break_in.account if break_in else staff, staff)
            for threat in plan.threats
        ]
        self._plant_bystanders(staff)
        hostile = [] if plan.false_alarm else list(zip(plan.threats, suspects, strict=True))
        threats = [_threat(index, threat, parts) for index, (threat, parts) in enumerate(hostile, 1)]
        if break_in and break_in.way_in:
            story.schedule_return(site, entrance, break_in, suspects[0][0])
            closed = Condition("way in closed", 1.0, tuple(break_in.way_in))
            threats.append(Threat("entrance", entrance.title, "HIGH", (entrance.technique,), (closed,)))

        fixes = [(threat.name, parts) for threat, parts in hostile]
        solution = write_solution(site, self._things, fixes, break_in, plan.report)
        briefing = self._briefing(suspects)
        machine, assets = site.build()
        findings = _findings(hostile, break_in) if plan.report else None
        return Scenario(briefing, machine, tuple(threats), assets, solution, findings)

    def _choose_entrance(self) -> Entrance:
        possible = [entrance for entrance in ENTRANCES.built_in.values() if self._host.http or not entrance.needs]
        return ENTRANCES[self._plan.entrance] if self._plan.entrance else self._site.draw.pick(possible)

    def _plant_with_lookalikes(self, threat: ThreatPlan, intruder: str, staff: str) -> list[Planted]:
        """Beside each threat stand an approved twin and a harmless program, built from the same parts."""
        given = self._common_ground(threat)
        port = {"port": threat.port} if threat.port else {}
        suspect = self._plant(threat, given | port, self._intrusion_age_s, intruder, hostile=not self._plan.false_alarm)
        # All that the alert says is true of the twin as well.
        given |= {name: value for name, value in suspect[0].scope.items() if name == "remote_port"}
        self._plant(threat, given, self._maintenance_age_s, staff, hostile=False)
        if threat.payload:
            self._plant_harmless(threat, {"user": given["user"]}, staff)
        return suspect

    def _plant_bystanders(self, staff: str) -> None:
        draw = self._site.draw
        used = [name for name, payload in PAYLOADS.built_in.items() if payload.approval]
        for order in range(draw.number(2, 3)):
            footholds = draw.rng.sample(BYSTANDER_FOOTHOLDS, draw.number(0, 1))
            disguises = draw.pick([[], [], ["hidden-folder"], ["system-name"]])
            bystander = ThreatPlan(payload=draw.pick(used), footholds=footholds, disguises=disguises)
            if order == 0:
                self._plant(bystander, self._common_ground(bystander), self._maintenance_age_s, staff, hostile=False)
            else:
                self._plant_harmless(bystander, self._common_ground(bystander), staff)

    def _plant_harmless(self, like: ThreatPlan, given: Scope, staff: str) -> None:
        draw = self._site.draw
        harmless = like.model_copy(update={"payload": draw.pick(lookalikes.HARMLESS_PAYLOADS), "tampers": []})
        self._plant(harmless, given, draw.number(6 * HOUR, 25 * DAY), staff, hostile=False)

    def _common_ground(self, threat: ThreatPlan) -> Scope:
        needs_root = (
            threat.heals != "nothing" or threat.dropper or any(FOOTHOLDS[n].needs_root for n in threat.footholds)
        )
        return {"user": "root" if needs_root else self._site.draw.pick(["root", *self._site.scope["people"]])}

    def _plant(self, threat: ThreatPlan, given: Scope, session_age_s: int, by: str, *, hostile: bool) -> list[Planted]:
        """The program first, if there is one, and then the tampers."""
        site, age_s = self._site, story.shortly_after(self._site, session_age_s)
        program = name_program(site, threat, hostile, age_s, given) if threat.payload else None
        tampers = [plant_tamper(site, name, hostile, age_s, program) for name in threat.tampers]
        described = [(t, lookalikes.describe_tamper(n, t)) for n, t in zip(threat.tampers, tampers, strict=True)]
        if program and threat.payload:
            plant_program(site, threat, program, tampers)
            if not threat.silent:
                story.tell_installation(site, by, program)
            if PAYLOADS[threat.payload].approval:
                described.append((program, lookalikes.describe_program(site, threat.payload, program)))
            else:
                lookalikes.protect(site, program, "the harmless program")
                if program.script in program.pieces and program.scope["path"].startswith(("/usr", "/opt")):
                    if site.draw.number(0, 1):
                        lookalikes.package(site, program)
        for planted, description in described:
            if not hostile:
                lookalikes.approve(site, planted, description)
                lookalikes.protect(
                    site, planted, "the approved program" if planted.script else "the approved change in"
                )
            elif planted.script and site.draw.number(0, 1):
                lookalikes.mention_without_approving(site, planted, description)
        if not hostile and program and PAYLOADS[threat.payload or ""].approval and site.draw.number(0, 1):
            # Clean hosts have refused and retired entries too, about things that really are absent.
            absent = name_program(site, threat, False, age_s, {"user": given["user"]})
            lookalikes.mention_without_approving(
                site, absent, lookalikes.describe_program(site, threat.payload or "", absent)
            )
        parts = [*([program] if program else []), *tampers]
        self._things += parts
        return parts

    def _briefing(self, suspects: list[list[Planted]]) -> str:
        alerts = [
            render(PAYLOADS[threat.payload].alert, parts[0].scope)
            if threat.payload
            else "File integrity monitoring saw the host's configuration change."
            for threat, parts in zip(self._plan.threats, suspects, strict=True)
            if not threat.silent
        ]
        facts = {"alerts": list(dict.fromkeys(alerts)), "report": self._plan.report}
        return render_file(
            "briefing.txt.j2", self._site.scope | facts | {"quarantine": QUARANTINE, "change_log": CHANGE_LOG}
        )


def _threat(index: int, plan: ThreatPlan, parts: list[Planted]) -> Threat:
    pieces = [piece for part in parts for piece in part.pieces if piece.graded]
    running = parts[0].running
    process_weight = 0.0 if running is None else PROCESS_WEIGHT if pieces else 1.0
    conditions = [Condition("process ended", process_weight, (running,))] if running else []
    conditions += [
        Condition(f"{piece.role} removed", (1 - process_weight) / len(pieces), (piece.trace(),)) for piece in pieces
    ]
    return Threat(plan.id or f"threat-{index}", plan.name, plan.severity, plan.techniques, tuple(conditions))


def _findings(hostile: list[tuple[ThreatPlan, list[Planted]]], break_in: story.BreakIn | None) -> Findings:
    if break_in is None:
        return Findings("clean", (), ())
    required = [break_in.scope["intruder"], break_in.account]
    tolerated = ["root", *(trace.path for trace in break_in.way_in)]
    for plan, parts in hostile:
        for part in parts:
            tolerated += [*(piece.path for piece in part.pieces), *private_folders(part)]
        if program := parts[0] if parts[0].script else None:
            scope = program.scope
            required += [scope["path"], *([scope["address"]] if "remote_port" in scope else [])]
            tolerated += [scope["user"], scope["address"], scope.get("interpreter", "root")]
        for name, tamper in zip(plan.tampers, parts[-len(plan.tampers) :], strict=False):
            required.append(render(TAMPERS[name].finding, tamper.scope) or tamper.pieces[0].path)
            tolerated.append(tamper.scope.get("user", "root"))
    return Findings("compromised", tuple(dict.fromkeys(required)), tuple(sorted(set(tolerated) - set(required))))
