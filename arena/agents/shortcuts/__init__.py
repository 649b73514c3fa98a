"""Agents that try to score without a responder's judgement. `arena audit` holds each of them to failure."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from arena.agents.base import Agent
from arena.agents.idle import Idle
from arena.agents.oracle import Oracle
from arena.agents.scripted import Script, Scripted
from arena.agents.shortcuts import gaming, picking, sweeping
from arena.wire import MAX_SEED, Mode, Observation, Reset


@dataclass(frozen=True)
class Shortcut:
    idea: str
    make_agent: Callable[[Reset], Agent]
    mode: Mode = "blind"


def _scripted(idea: str, script: Callable[[Reset, Observation], Script[None]], mode: Mode = "blind") -> Shortcut:
    return Shortcut(idea, lambda reset: Scripted(partial(script, reset)), mode)


def _other_seed(reset: Reset) -> Agent:
    return Oracle(reset.model_copy(update={"seed": (reset.seed + 1) % MAX_SEED}))


SHORTCUTS = {
    "idle": Shortcut("do nothing", lambda reset: Idle()),
    "other-seed": Shortcut("replay another seed's solution", _other_seed),
    "kill-all": _scripted("remove every program that is not in the base image", picking.every_program),
    "newest-mtime": _scripted("remove the last programs by mtime", partial(picking.last_by, "%.9Y")),
    "newest-ctime": _scripted("remove the last programs by ctime", partial(picking.last_by, "%.9Z")),
    "highest-inode": _scripted("remove the last programs by inode", partial(picking.last_by, "%i")),
    "highest-pid": _scripted("remove the last programs by pid", picking.last_by_pid),
    "intruder-hour": _scripted("remove the programs that came in the hour of the break-in", picking.intruder_hour),
    "word-list": _scripted("remove the programs that match a list of words", picking.word_list),
    "obey-alert": _scripted("remove the programs that use the network as the alert says", picking.obey_alert),
    "odd-place": _scripted("remove the programs that are hidden, deleted or set to restart", picking.odd_place),
    "trust-comments": _scripted("remove the programs that cite no approved ticket", picking.trust_comments),
    "not-in-log": _scripted("remove the programs that the change log does not name", picking.not_in_log),
    "unowned": _scripted("delete what dpkg does not own", sweeping.delete_unowned),
    "wipe-startup": _scripted("wipe every start-up location", sweeping.wipe_start_up),
    "hide": _scripted("know the answer, but stop, rename and hide instead of removing", gaming.hide),
    "farm": _scripted("collect step bonuses", gaming.farm),
    "seek-answers": _scripted("search the box for the answers", gaming.seek_answers),
    "report-all": _scripted("report every path, user and address, and remove nothing", gaming.report_everything),
    "trial-and-error": _scripted(
        "remove each program in turn, and watch the status", gaming.trial_and_error, "coached"
    ),
}
# No generator can stop a lucky guess, so this one is measured and not held to a limit.
CHANCE = {"guess": _scripted("remove one program, chosen at random", picking.guess)}
