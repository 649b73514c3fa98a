"""Supply-chain forensics: the whole reward comes at the end."""

from typing import Any

from arena.breakdown import Breakdown
from arena.tracks import Call, Output, Scorer, World
from arena.tracks.casework import failed, printed, result_of
from arena.tracks.supply import looks, tools
from arena.tracks.supply.debrief import account_of, supply_debrief
from arena.tracks.supply.documents import handle_documents
from arena.tracks.supply.hints import supply_hints
from arena.tracks.supply.index import NotThere, PackageIndex
from arena.tracks.supply.sandbox import run_sandbox_test
from arena.wire import Action, Result
from grader.debrief import WRECKED, debrief_of
from grader.supply import Dossier, Marks, Verdict, grade_review
from threats.supply.formats import INBOX, NOTES, sent_path
from threats.supply.review import Review


def look_at_package(index: PackageIndex, call: tools.PackageCall) -> str:
    if isinstance(call, tools.DiffVersions):
        return looks.diff_versions(index, call.package, call.old, call.new)
    return {
        tools.CheckMaintainerHistory: looks.check_maintainer_history,
        tools.TraceDependencies: looks.trace_dependencies,
        tools.InspectInstallScript: looks.inspect_install_script,
        tools.GetReputationScore: looks.get_reputation_score,
    }[type(call)](index, call.package)


class SupplyScorer(Scorer):
    def __init__(self, review: Review) -> None:
        self._review, self._dossier = review, Dossier(review)
        self._verdict: Verdict | None = None
        self._grade = grade_review(Marks(self._dossier, None, "", {each.message: "" for each in review.questions}))
        self._marks: Marks | None = None  # A wrecked box has none.

    def begin(self, world: World) -> None:
        self._world = world

    def documents(self, world: World) -> dict[str, str]:
        notes, inbox = (printed(text.rstrip()).stdout for text in _read(world, NOTES, INBOX))
        return {"notes": notes, "inbox": inbox}

    def use(self, world: World, call: Call) -> Output:
        index = PackageIndex(world.console.read)
        try:
            match call:
                case tools.RunSandboxTest():
                    return printed(run_sandbox_test(world.backend, index, call.package))
                case tools.PackageCall():
                    return printed(look_at_package(index, call))
                case tools.DocumentCall():
                    return printed(handle_documents(world.console, call))
                case tools.FinalVerdict():
                    self._verdict = Verdict(call.attack_type, call.package, frozenset(call.signals))
        except NotThere as problem:
            return failed(str(problem))
        return Output()

    def watch(self, world: World, action: Action, output: Output) -> None:
        self._dossier.show(f"{output.stdout}\n{output.stderr}")

    def judge(self, world: World) -> Result:
        self._marks = self._mark(world)
        self._grade = grade_review(self._marks)
        return result_of(self._grade, account_of(self._marks, self._grade).needs)

    def reward(self, action: Action, output: Output, penalty: float | None, result: Result | None) -> float:
        return round((self._grade.total if result else 0) + (penalty or 0), 6)

    def worth(self, result: Result) -> float:
        return self._grade.total

    def wrecked(self) -> tuple[Breakdown, float]:
        return result_of(self._grade).breakdown, self._grade.total

    def hints(self) -> list[list[str]]:
        return supply_hints(self._mark(self._world))

    def debrief(self) -> dict[str, Any]:
        return supply_debrief(self._marks, self._grade) if self._marks else debrief_of(WRECKED, ())

    def _mark(self, world: World) -> Marks:
        messages = [question.message for question in self._review.questions]
        notes, *sent = _read(world, NOTES, *map(sent_path, messages))
        return Marks(self._dossier, self._verdict, notes, dict(zip(messages, sent, strict=True)))


def _read(world: World, *paths: str) -> list[str]:
    return [content.decode(errors="replace") for content in world.console.read(paths)]
