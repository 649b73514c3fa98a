"""Runs a fleet's clock, on which the business and the intruders act, and has the fleet judged at the end."""

from dataclasses import replace
from typing import Any, Literal

from arena.breakdown import Breakdown, Event
from arena.tracks import Call, Machine, Output, Scorer, World
from arena.tracks.fleet.business import Business
from arena.tracks.fleet.debrief import Ending, fleet_debrief
from arena.tracks.fleet.hands import LiveHands
from arena.tracks.fleet.hints import fleet_hints
from arena.tracks.fleet.provider import Provider
from arena.tracks.fleet.trial import Trial
from arena.tracks.fleet.view import breakdown_of, public_view, whole_view
from arena.tracks.report import Finish
from arena.wire import Result
from grader.debrief import WRECKED, debrief_of
from grader.facts import query_about
from grader.fleet import FleetGrade, grade_fleet_report
from grader.grading import FLOOR
from grader.report import Report
from grader.state import Query
from threats.fleet.campaign import Campaign, Holdings
from threats.fleet.compose import Fleet
from threats.fleet.model import BATCHES
from threats.fleet.plan import TEMPERAMENTS
from threats.fleet.rules import CHARS_PER_MINUTE, START_MINUTE
from threats.fleet.solution import right_report

SHOWN_CHARS = 200


class FleetScorer(Scorer):
    def __init__(self, answers: Fleet) -> None:
        self._answers, self._company = answers, answers.company
        self._minute = self._step_began = 0
        self._unpaid: set[str] = set()  # The hosts that the responder has reached.
        self._events: list[Event] = []
        self._report = Report()
        self._ending: Ending | None = None

    @property
    def holdings(self) -> list[Holdings]:
        return [campaign.held for campaign in self._campaigns]

    def query_of(self, machine: Machine) -> Query:
        """A compiled program is known by a mark, which the box must be told of."""
        query = query_about([fact for asset in self._answers.assets[machine.hostname] for fact in asset.facts])
        programs = [door.running for each in self._answers.intruders for door in each.holdings.doors if door.running]
        return replace(query, marks=(*query.marks, *(program.script for program in programs)))

    def begin(self, world: World) -> None:
        company, self._world = self._company, world
        self._provider = provider = Provider(world, company)
        self._business = Business(provider, self._answers)
        self._campaigns = [
            Campaign(company, each, LiveHands(provider, company, TEMPERAMENTS[each.plan.temperament]))
            for each in self._answers.intruders
        ]
        self.fleet = public_view(company, 0, (), ())

    def run(self, world: World, command: str, timeout_s: float) -> Output:
        self._pass(world, len(command) // CHARS_PER_MINUTE)
        self._provider.take_traffic()
        output = world.run(command, timeout_s)
        hosts = set[str]().union(*self._provider.take_traffic()) - {self._company.jump}
        self._unpaid |= hosts
        first_line = command.strip().partition("\n")[0][:SHOWN_CHARS]
        where = f" on {', '.join(host for host in self._company.hosts if host in hosts)}" if hosts else ""
        self._note("responder", "", f"ran{where}: {first_line}")
        for host, text in self._provider.obey(self._minute):
            self._note("responder", host, text)
        return output

    def use(self, world: World, call: Call) -> Output:
        assert isinstance(call, Finish)
        self._report = Report(call.verdict, tuple(call.findings))
        return Output()

    def pass_time(self, world: World, output: Output) -> Output:
        owed, self._unpaid = 1 + len(self._unpaid), set()
        self._pass(world, owed)
        hour, minute = divmod(START_MINUTE + self._minute, 60)
        clock = f"[That took {self._minute - self._step_began} min. It is now {hour % 24:02}:{minute:02}.]\n"
        self._step_began = self._minute
        self.fleet = public_view(self._company, self._minute, self._events, self._provider.isolated)
        return replace(output, stderr=output.stderr + clock)

    def judge(self, world: World) -> Result:
        company, holdings, isolated = self._company, self.holdings, self._provider.isolated
        trial = Trial(world, self._provider, self._answers, holdings)
        trial.run(self._business, self._minute + 1)
        if door := trial.way_in:
            self._note("intruder", door.host, f"could still come in through {door.name}")
        truth = right_report(company, self._answers.intruders, holdings)
        grade = FleetGrade(
            list(trial.loose_ends()),
            door is None,
            bool(trial.opened),
            sum(held.batches for held in holdings) / BATCHES,
            self._business.lost_minutes(trial.robbed),
            trial.broken,
            grade_fleet_report(truth, self._report, company.secrets),
        )
        self.fleet = whole_view(company, self._minute, self._events, isolated, holdings, grade)
        outages = self._business.outages(trial.robbed)
        self._ending = Ending(grade, truth, self._report, door, outages, self.fleet["timeline"])
        return Result(score=grade.score, solved=grade.solved, breakdown=breakdown_of(grade, self.fleet))

    def worth(self, result: Result) -> float:
        return super().worth(result) - FLOOR

    def wrecked(self) -> tuple[Breakdown, float]:
        return {"preservation": 0.0, "damaged": ["a whole host"]}, 0.0

    def hints(self) -> list[list[str]]:
        return fleet_hints(self._answers, self.holdings, self._world, self._provider.isolated)

    def debrief(self) -> dict[str, Any]:
        return fleet_debrief(self._answers, self.holdings, self._ending) if self._ending else debrief_of(WRECKED, ())

    def _pass(self, world: World, minutes: int) -> None:
        if minutes:
            world.wake()
        for minute in range(self._minute + 1, self._minute + minutes + 1):
            self._minute, duties = minute, self._business.due(minute)
            self._business.send_canaries(duties, minute)
            self._provider.take_traffic()
            world.tick()
            # What the responder has put off, as with `sleep` or `at`, is paid for with the next command.
            jobs = {frozenset(each[:2]) for each in self._company.dependencies if minute % 60 in each.minutes}
            self._unpaid |= set[str]().union(*self._provider.take_traffic() - jobs) - {self._company.jump}
            self._provider.boot_due(minute)
            for host, text in self._business.work(duties, minute):
                self._note("business", host, text)
            for campaign in self._campaigns:
                campaign.live(minute)

    def _note(self, side: Literal["intruder", "responder", "business"], host: str, text: str) -> None:
        self._events.append({"minute": self._minute, "side": side, "host": host, "source": "", "text": text})
