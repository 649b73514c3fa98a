"""A whole track, from outside the package. docs/extending.md says how to install it."""

import random
from functools import partial

from arena import Reset, Result, Track
from arena.tracks import Call, Case, File, Machine, Output, Scorer, Step, Task, World

SECRET = "BEGIN MADE-UP KEY"


class ReportLeak(Call):
    """End the episode by naming the file that held the key."""

    ends_episode = True
    path: str


class LeakScorer(Scorer):
    def __init__(self, leaked: str, others: list[str]) -> None:
        self._leaked, self._others, self._named = leaked, others, ""

    def use(self, world: World, call: Call) -> Output:
        assert isinstance(call, ReportLeak)
        self._named = call.path
        return Output()

    def judge(self, world: World) -> Result:
        leaked, *others = world.console.read([self._leaked, *self._others])
        done = [SECRET.encode() not in leaked and all(others), self._named == self._leaked]
        return Result(score=sum(done) / len(done), solved=all(done))


class LeakedKey(Track):
    name, version = "leaks", "1"
    tasks = (Task("leaked-key", "a private key in a public folder", "easy", max_steps=10),)
    tools = (ReportLeak,)

    def generate(self, reset: Reset) -> Case:
        chance = random.Random(reset.seed)
        leaked, *others = (f"/srv/www/{number}.txt" for number in chance.sample(range(1000), 5))
        files = (File(leaked, f"{SECRET}\n"), *(File(path, "Opening hours\n") for path in others))
        return Case(
            briefing="A private key has been published under /srv/www. Remove it, and keep the rest.",
            machines=[Machine("www", "10.0.0.5", files, starts=())],
            tools=self.tools,
            scorer=partial(LeakScorer, leaked, others),
            solution=[
                Step("grep -rl KEY /srv/www"),
                Step(f"rm {leaked}"),
                Step(tool="report_leak", args={"path": leaked}),
            ],
        )
