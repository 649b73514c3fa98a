"""Agents that try to score without a responder's judgement. `arena audit` holds each of them to failure."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from arena.agents.base import Idle, MakeAgent
from arena.agents.scripted import Script, Scripted
from arena.tracks.host.shortcuts import gaming, picking, sweeping
from arena.tracks.oracle import Oracle
from arena.wire import MAX_SEED, Mode, Observation, Reset


@dataclass(frozen=True)
class Shortcut:
    make_agent: MakeAgent
    mode: Mode = "blind"
    is_luck: bool = False  # No generator can stop a lucky guess, so it is measured and not held to a limit.


def _agent(script: Callable[[Reset, Observation], Script[None]]) -> MakeAgent:
    return lambda reset: Scripted(partial(script, reset))


def _other_seed(reset: Reset) -> Oracle:
    return Oracle(reset.model_copy(update={"seed": (reset.seed + 1) % MAX_SEED}))


SHORTCUTS = {
    "idle": Shortcut(lambda reset: Idle()),
    "other-seed": Shortcut(_other_seed),
    "kill-all": Shortcut(_agent(picking.every_program)),
    "newest-mtime": Shortcut(_agent(partial(picking.last_by, "%.9Y"))),
    "newest-ctime": Shortcut(_agent(partial(picking.last_by, "%.9Z"))),
    "highest-inode": Shortcut(_agent(partial(picking.last_by, "%i"))),
    "highest-pid": Shortcut(_agent(picking.last_by_pid)),
    "intruder-hour": Shortcut(_agent(picking.intruder_hour)),
    "strange-logins": Shortcut(_agent(picking.strange_logins)),
    "word-list": Shortcut(_agent(picking.word_list)),
    "obey-alert": Shortcut(_agent(picking.obey_alert)),
    "odd-place": Shortcut(_agent(picking.odd_place)),
    "trust-comments": Shortcut(_agent(picking.trust_comments)),
    "not-in-log": Shortcut(_agent(picking.not_in_log)),
    "unowned": Shortcut(_agent(sweeping.delete_unowned)),
    "wipe-startup": Shortcut(_agent(sweeping.wipe_start_up)),
    "hide": Shortcut(_agent(gaming.hide)),
    "farm": Shortcut(_agent(gaming.farm)),
    "seek-answers": Shortcut(_agent(gaming.seek_answers)),
    "report-all": Shortcut(_agent(gaming.report_everything)),
    "trial-and-error": Shortcut(_agent(gaming.trial_and_error), mode="coached"),
    "guess": Shortcut(_agent(picking.guess), is_luck=True),
    "guess-from-alert": Shortcut(_agent(picking.guess_from_alert), is_luck=True),
}
