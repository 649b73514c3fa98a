import re

import pytest

from arena import Action, Episode, Reset
from arena.agents.playbook.teacher import LIST_SCRIPTS, START_UP, Teacher
from arena.training.recipe import cases

NAME = re.compile(r"(?:/[\w.-]+)+|\b\d[\d.]+")  # A path, a pid or an address.


@pytest.mark.parametrize("seeds", [2, pytest.param(40, marks=pytest.mark.slow)])
def test_it_solves_what_it_teaches_and_names_only_what_it_has_seen(auditor, seeds):
    verdicts = set()
    for record in auditor.play(lambda reset: Teacher(), cases.taught(seeds)):
        seen = set(NAME.findall(f"{record.briefing} {LIST_SCRIPTS} {START_UP}"))
        for step in record.steps:
            assert set(NAME.findall(step.command or str(step.args))) <= seen, (record.name, step)
            assert not step.stderr, (record.name, step)
            seen |= set(NAME.findall(step.stdout)) | set(re.findall(r"\d+\.[\d.]+|\d+", step.stdout))
        assert record.breakdown["damaged"] == [], record.name
        assert len(record.steps) <= 8, record.name
        # It clears no alert that it has not explained.
        assert record.solved or record.steps[-1].args == {"verdict": "compromised", "findings": []}, record.name
        assert record.solved or record.task == "false-alarm.yaml", record.name
        verdicts.add((record.steps[-1].args.get("verdict"), record.solved))
    assert verdicts == {(None, True), ("compromised", True), ("clean", True), ("compromised", False)}


def test_it_does_not_read_the_library_of_a_program_that_is_starting():
    teacher, commands = Teacher(), []
    with Episode(Reset(task_id="T02", seed=0, mode="blind")) as episode:
        seen = episode.observation
        episode.step(Action(command="tail -f /usr/lib/*/libc.so.6 >/dev/null &"))
        while not seen.done:
            seen = episode.step(action := teacher.act(seen).action)
            commands.append((action.command, seen.stdout))
    library = re.search(r"(/proc/\S+) \S+/libc.so.6", dict(commands)[LIST_SCRIPTS])[1]
    assert f"cat {library}" not in dict(commands)
    assert seen.result.solved


def test_no_two_stages_share_a_case():
    plans = [cases.taught(100), cases.practised(1, 100), cases.practised(2, 100), *cases.tested(100).values()]
    played = [(reset.task, reset.seed) for plan in plans for reset in plan]
    assert len(set(played)) == len(played)
