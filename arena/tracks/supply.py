"""Supply-chain forensics: the whole reward comes at the end."""

from typing import Any

from arena.box.box import Box
from arena.box.channel import Output
from arena.debrief import Debrief
from arena.tools import Call
from arena.tracks import supply_looks as looks
from arena.tracks import supply_tools as tools
from arena.tracks.printing import failed, printed
from arena.tracks.referee import Judgement, Referee
from arena.tracks.sandbox import run_sandbox_test
from arena.tracks.supply_documents import handle_documents
from arena.tracks.supply_index import NotThere, PackageIndex
from arena.wire import Action
from grader.supply import Dossier, Verdict, grade_review
from threats import Review
from threats.supply.formats import INBOX, NOTES, sent_path


def look_at_package(index: PackageIndex, call: tools.PackageCall) -> str:
    if isinstance(call, tools.DiffVersions):
        return looks.diff_versions(index, call.package, call.old, call.new)
    return {
        tools.CheckMaintainerHistory: looks.check_maintainer_history,
        tools.TraceDependencies: looks.trace_dependencies,
        tools.InspectInstallScript: looks.inspect_install_script,
        tools.GetReputationScore: looks.get_reputation_score,
        tools.RunSandboxTest: run_sandbox_test,
    }[type(call)](index, call.package)


class SupplyReferee(Referee):
    calls = tools.CALLS

    def __init__(self, review: Review) -> None:
        self._review, self._dossier = review, Dossier(review)
        self._verdict: Verdict | None = None
        self._ended = False
        self._grade = grade_review(self._dossier, None, "", {each.message: "" for each in review.questions})

    def documents(self, box: Box) -> dict[str, str]:
        notes, inbox = (
            printed(content.decode(errors="replace").rstrip()).stdout for content in box.read([NOTES, INBOX])
        )
        return {"notes": notes, "inbox": inbox}

    def use(self, box: Box, call: Call) -> Output:
        try:
            if isinstance(call, tools.PackageCall):
                return printed(look_at_package(PackageIndex(box.read), call))
            if isinstance(call, tools.DocumentCall):
                return printed(handle_documents(box, call))
        except NotThere as problem:
            return failed(str(problem))
        if isinstance(call, tools.FinalVerdict):
            self._verdict = Verdict(call.attack_type, call.package, frozenset(call.signals))
        return Output()

    def watch(self, box: Box, action: Action, output: Output) -> None:
        self._dossier.show(f"{output.stdout}\n{output.stderr}")

    def judge(self, box: Box) -> Judgement:
        messages = [question.message for question in self._review.questions]
        notes, *sent = (content.decode(errors="replace") for content in box.read([NOTES, *map(sent_path, messages)]))
        self._grade = grade_review(self._dossier, self._verdict, notes, dict(zip(messages, sent, strict=True)))
        self._ended = True
        return Judgement(self._grade.score, self._grade.solved)

    def reward(self, action: Action, output: Output, penalty: float | None) -> float:
        return round(self._ended * self._grade.total + (penalty or 0), 6)

    def forfeit(self) -> float:
        return self._grade.total

    def breakdown(self) -> dict[str, Any]:
        return self._grade.breakdown()

    def debrief(self) -> Debrief:
        return Debrief(story=self._review.story, solution=list(self._review.solution))
