"""A real episode together with its answers, for tests that play a part of the solution or a mistake."""

import shlex

from arena.episode import Episode
from arena.tracks.registry import case_for, task_list
from arena.wire import Action, Reset
from threats.scenario import FileHas, Running

STRANGER = "203.0.113.9"
TASKS = {task["id"]: task for task in task_list()}
HOST_TASKS = [name for name, task in TASKS.items() if task["track"] == "host"]


def generate(task, seed, **fields):
    """The generator's own data."""
    return case_for(Reset(task_id=task, seed=seed, **fields)).answers


def express(genome, seed):
    return generate("evolved", seed, genome=genome)


class Case:
    def __init__(self, task_id="own", mode="blind", **fields):
        reset = Reset(task_id=task_id, mode=mode, **fields)
        self.scenario = case_for(reset).answers
        self.episode = Episode(reset)

    def trace(self, role, threat=0):
        conditions = self.scenario.threats[threat].conditions
        return next(each.traces[0] for each in conditions if each.name == f"{role} removed")

    def planted(self, text):
        """The path of the planted file that ends with this text, or is a copy of the file so named."""
        return next(file.path for file in self.scenario.machine.files if file.text.endswith(text) or text == file.base)

    def path(self, role, threat=0):
        return self.trace(role, threat).path

    def delete_line(self, role):
        trace = self.trace(role)
        return shlex.join(["sed", "-i", f"\\#{trace.marks[0]}#d", trace.path])

    @property
    def lookalike(self):
        """The program of an honest daemon."""
        running = (each for each in self.scenario.assets if each.lookalike and Running in map(type, each.facts))
        return next(fact.path for fact in next(running).facts if isinstance(fact, FileHas) and fact.bits)

    @property
    def kill(self):
        return f"fuser -sk {self.path('script')}"

    @property
    def pid(self):
        return self.run(f"fuser {self.path('script')}").stdout.split()[0]

    @property
    def service(self):
        return next(asset.name.split()[-1] for asset in self.scenario.assets if asset.name.startswith("the service"))

    def run(self, *commands):
        """Each is a step. Returns the last observation."""
        for command in commands:
            observation = self.episode.step(Action(command=command))
            assert not observation.security_violation
        return observation

    def wait(self, ticks):
        self.run(*["true"] * ticks)

    def is_running(self):
        return self.run(f"fuser -s {self.path('script')}").exit_code == 0

    def exists(self, role):
        trace = self.trace(role)
        return self.run(shlex.join(["grep", "-qF", "--", trace.marks[0], trace.path])).exit_code == 0

    def fix(self, skip=0):
        self.run(*[step.command for step in self.scenario.solution if step.fixes][skip:])

    def finish(self, **args):
        truth = self.scenario.findings
        args = args or ({"verdict": truth.verdict, "findings": list(truth.required)} if truth else {})
        return self.episode.step(Action(tool="finish", args=args)).result


def own(**threat):
    """The fields of a reset for a scenario with this one threat."""
    return {"scenario": {"threats": [threat]}}
