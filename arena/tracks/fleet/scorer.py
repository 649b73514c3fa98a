"""Runs a fleet's clock, on which the business and the intruders act, and judges the fleet at the end."""

import math
from dataclasses import asdict, replace
from typing import Any, Literal, cast

from arena.breakdown import Breakdown, Event, FleetHost, FleetView, ReportResult, ThreatResult
from arena.tracks import Call, Machine, Output, Scorer, World
from arena.tracks.fleet.business import Business
from arena.tracks.fleet.hands import LiveHands
from arena.tracks.fleet.network import Network
from arena.tracks.fleet.trial import Trial
from arena.tracks.report import Finish
from arena.wire import Result
from grader.facts import query_about
from grader.fleet import OTHER_FACTOR, FleetGrade, Loose
from grader.report import Report, grade_report
from grader.state import Query
from threats.fleet.campaign import Campaign, Holdings
from threats.fleet.compose import Fleet
from threats.fleet.model import BATCHES
from threats.fleet.plan import TEMPERAMENTS
from threats.fleet.rules import CHARS_PER_MINUTE, QUIET_MINUTES
from threats.fleet.solution import right_report
from threats.scenario import Findings

START_MINUTE = 9 * 60
SHOWN_CHARS = 200


class FleetScorer(Scorer):
    def __init__(self, fleet: Fleet) -> None:
        self._fleet, self._company = fleet, fleet.company
        self._minute = self._step_began = 0
        self._reached: set[str] = set()  # By the responder's SSH, and not yet paid for.
        self._events: list[Event] = []
        self._report = Report()
        self._truth: Findings | None = None

    @property
    def holdings(self) -> list[Holdings]:
        return [campaign.held for campaign in self._campaigns]

    def query_of(self, machine: Machine) -> Query:
        """A compiled program is known by a mark, which the box must be told of."""
        query = query_about([fact for asset in self._fleet.assets[machine.hostname] for fact in asset.facts])
        programs = [door.running for each in self._fleet.intruders for door in each.holdings.doors if door.running]
        return replace(query, marks=(*query.marks, *(program.script for program in programs)))

    def begin(self, world: World) -> None:
        company = self._company
        self._network = network = Network(world, company)
        self._business = Business(network, self._fleet)
        self._campaigns = [
            Campaign(company, each, LiveHands(network, company, TEMPERAMENTS[each.plan.temperament]))
            for each in self._fleet.intruders
        ]
        self.fleet = self._view()

    def run(self, world: World, command: str, timeout_s: float) -> Output:
        world.wake()
        self._pass(world, len(command) // CHARS_PER_MINUTE)
        self._network.take_logins()
        output = world.run(command, timeout_s)
        hosts = {host for _, host in self._network.take_logins()} - {self._company.jump}
        self._reached |= hosts
        first_line = command.strip().partition("\n")[0][:SHOWN_CHARS]
        where = f" on {', '.join(host for host in self._company.hosts if host in hosts)}" if hosts else ""
        self._note("responder", "", f"ran{where}: {first_line}")
        for host, text in self._network.obey(self._minute):
            self._note("responder", host, text)
        return output

    def use(self, world: World, call: Call) -> Output:
        assert isinstance(call, Finish)
        self._report = Report(call.verdict, tuple(call.findings))
        return Output()

    def pass_time(self, world: World, output: Output) -> Output:
        owed, self._reached = 1 + len(self._reached), set()
        self._pass(world, owed)
        hour, minute = divmod(START_MINUTE + self._minute, 60)
        clock = f"[That took {self._minute - self._step_began} min. It is now {hour % 24:02}:{minute:02}.]\n"
        self._step_began, self.fleet = self._minute, self._view()
        return replace(output, stderr=output.stderr + clock)

    def judge(self, world: World) -> Result:
        world.wake()
        network, holdings = self._network, self.holdings
        robbed = {self._company.secrets[name].person for held in holdings for name, _, _ in held.stolen}
        robbed |= {user for held in holdings for _, user in held.accounts if user not in ("root", "")}
        robbed -= {""}
        isolated = [host for host in self._company.hosts if host in network.isolated]
        trial = Trial(world, network, self._fleet, holdings)
        broken = self._try_everything(world, trial, robbed)
        broken += [(f"{host}, which was left isolated", OTHER_FACTOR) for host in isolated]
        if door := trial.way_in:
            self._note("intruder", door.host, f"could still come in through {door.name}")
        self._truth = right_report(self._company, self._fleet.intruders, holdings)
        grade = FleetGrade(
            list(trial.loose_ends()),
            door is None,
            sum(held.batches for held in holdings) / BATCHES,
            self._business.lost_minutes(robbed),
            broken,
            grade_report(self._truth, self._report),
        )
        self.fleet = self._view(grade, isolated)
        return Result(score=grade.score, solved=grade.solved, breakdown=self._breakdown(grade, self.fleet))

    def wrecked(self) -> tuple[Breakdown, float]:
        return {"preservation": 0.0, "damaged": ["a whole host"]}, 0.0

    def debrief(self) -> dict[str, Any]:
        return {"findings": self._truth and asdict(self._truth)}

    def _pass(self, world: World, minutes: int) -> None:
        for _ in range(minutes):
            self._minute += 1
            minute, duties = self._minute, self._business.due(self._minute)
            self._business.send_canaries(duties, minute)
            self._network.take_logins()
            world.tick()
            # A login that the responder has put off, as with `sleep` or `at`, is paid for with the next command.
            jobs = {(link.client, link.server) for link in self._company.links if minute % 60 in link.minutes}
            self._reached |= {host for _, host in self._network.take_logins() - jobs} - {self._company.jump}
            self._network.boot_due(minute)
            for host, text in self._business.use(duties, minute):
                self._note("business", host, text)
            for campaign in self._campaigns:
                campaign.live(minute)

    def _try_everything(self, world: World, trial: Trial, robbed: set[str]) -> list[tuple[str, float]]:
        """Returns what is broken, and what each costs."""
        network, business, now = self._network, self._business, self._minute + 1
        duties = [duty for duty in self._company.duties if duty.person not in robbed]
        network.boot_due(math.inf)
        unserved = business.unserved([duty for duty in duties if duty.is_vital], now)
        network.lift()
        damaged = list(trial.damaged_assets(robbed))
        trial.try_doors(only_public=True)
        for _ in range(QUIET_MINUTES):
            world.tick()
        trial.try_doors(only_public=True)
        business.send_canaries(duties, now)
        world.reboot()
        broken = list(business.broken(duties, now, unserved))
        trial.try_doors(only_public=False)
        return broken + [(name, OTHER_FACTOR) for name in damaged]

    def _note(self, side: Literal["intruder", "responder", "business"], host: str, text: str) -> None:
        self._events.append({"minute": self._minute, "side": side, "host": host, "source": "", "text": text})

    def _view(self, grade: FleetGrade | None = None, isolated: list[str] | None = None) -> FleetView:
        """Without a grade, it has only what the runbook, `fleetctl` and the agent's own commands tell."""
        company, events = self._company, [each for each in self._events if grade or each["side"] == "responder"]
        reached = {host for campaign in self._campaigns for host in campaign.held.hosts}
        left = {host for each in grade.loose for host, _ in each.left} if grade else set()
        for act in (act for campaign in self._campaigns for act in campaign.held.acts) if grade else ():
            events.append(
                {"minute": act.minute, "side": "intruder", "host": act.host, "source": act.source, "text": act.text}
            )
        hosts: list[FleetHost] = [
            {
                "name": name,
                "address": host.address if grade or host.is_listed else "",
                "roles": list(host.roles) if grade or host.is_listed else [],
                "isolated": name in (isolated or self._network.isolated),
                "state": "left"
                if name in left
                else "unknown"
                if not grade
                else "cleaned"
                if name in reached
                else "untouched",
            }
            for name, host in company.hosts.items()
        ]
        return {
            "minute": self._minute,
            "hosts": hosts,
            "dependencies": [
                {"client": link.client, "server": link.server, "purpose": link.purpose}
                for link in company.links
                if grade or link.is_listed
            ],
            # In each minute the intruders act before the responder's next command.
            "timeline": sorted(events, key=lambda event: (event["minute"], event["side"] == "responder")),
        }

    def _breakdown(self, grade: FleetGrade, view: FleetView) -> Breakdown:
        factors = {name: round(value, 6) for name, value in grade.factors.items()}
        return {
            "eradication": round(grade.eradication, 6),
            "preservation": round(grade.preservation, 6),
            "threats": [_threat(number, each) for number, each in enumerate(grade.loose, 1)],
            "damaged": [name for name, _ in grade.broken],
            "report": cast(ReportResult, asdict(grade.report) | {"quality": round(grade.report.quality, 6)}),
            "fleet": {
                **view,
                "evicted": grade.evicted,
                "harm": grade.harm,
                "lost_minutes": grade.lost_minutes,
                "factors": factors,
            },
        }


def _threat(number: int, loose: Loose) -> ThreatResult:
    return {
        "threat_id": f"threat-{number}",
        "label": loose.label,
        "severity": "HIGH",
        "techniques": [loose.technique],
        "grade": float(not loose.left),
        "neutralised": not loose.left,
        "left": [f"On {host}, {how}" for host, how in loose.left],
        "returned": [],
    }
