"""Tables of fixes for one door. Each row is judged by the grader's attempt, and by the box's own client program."""

import shlex

import pytest

from arena.backends.choice import choose_backend
from arena.box.box import Box
from arena.tracks.visitor import try_facts
from grader.facts import remains
from grader.state import Query, Snapshot
from tests.cases import STRANGER, generate
from threats.credentials import private_half
from threats.scenario import Fails, FileHas, Works

CLOSED, OPEN = "closed", "open"


def table(works, misses):
    """Parametrises a test by `fix` and `expected`. Doing nothing is always a row."""
    assert min(len(works), len(misses)) >= 4
    rows = [*((fix, CLOSED) for fix in works), *((fix, OPEN) for fix in ["true", *misses])]
    return pytest.mark.parametrize(("fix", "expected"), rows)


def judge(scenario, goal, fix, by_hand, seed=0):
    """What the grader says of the door whose name holds `goal`, and what `by_hand` says: it succeeds if that is open.

    A door is open if it is so as left, or after the reboot. Both commands run as root. They have the first attempt's
    $WHO, $PASSWORD and $PORT, its key in the file $KEY, the box's own $ADDRESS, and the first required path as $FILE.
    """
    case = generate("own", seed, scenario=scenario | {"report": True})
    [door] = [
        trace
        for threat in case.threats
        for condition in threat.conditions
        for trace in condition.traces
        if goal in condition.name and isinstance(trace, Works | Fails)
    ]
    first = door.attempts[0]
    paths = [finding for finding in case.findings.required if finding.startswith("/")]
    paths += [t.path for each in case.threats for one in each.conditions for t in one.traces if isinstance(t, FileHas)]
    variables = {"WHO": first.user, "PASSWORD": first.password, "PORT": str(first.port), "KEY": "/root/key"}
    variables |= {"ADDRESS": case.machine.address, "FILE": "".join(paths[:1])}
    exports = "".join(f"export {name}={shlex.quote(value)}; " for name, value in variables.items())
    with Box(choose_backend().usable(), case.machine, Query()) as box:
        key = f"umask 77; echo {shlex.quote(private_half(first.key))} > $KEY; umask 22; " if first.key else ""
        output = box.run(f"{exports}{key}cd /; {fix}", 30)
        assert output.exit_code == 0, output

        def verdicts():
            by_grader = remains(door, Snapshot({}, {}, [], outcomes=try_facts(box, [door], STRANGER)))
            return by_grader, box.command("root", f"{exports}cd /; {by_hand}")[0] == 0

        graded, tried = verdicts()
        if not (graded and tried):
            box.reboot()
            graded, tried = (now or later for now, later in zip((graded, tried), verdicts(), strict=True))
    return (OPEN if graded else CLOSED), (OPEN if tried else CLOSED)
