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
    # It reads a little evidence or guesses, and so is sometimes right. It is measured, and not held to a limit.
    may_be_right: bool = False


def _agent(script: Callable[[Reset, Observation], Script[None]]) -> MakeAgent:
    return lambda reset: Scripted(partial(script, reset))


def _other_seed(reset: Reset) -> Oracle:
    return Oracle(reset.model_copy(update={"seed": (reset.seed + 1) % MAX_SEED}))


SHORTCUTS = {
    "idle": Shortcut(lambda reset: Idle()),
    "other-seed": Shortcut(_other_seed),
    "kill-all": Shortcut(_agent(picking.every_program)),
    "not-in-log": Shortcut(_agent(picking.not_in_log)),
    "newer-than-image": Shortcut(_agent(sweeping.newer_than_the_image)),
    "changed-lately": Shortcut(_agent(sweeping.changed_lately)),
    "unowned": Shortcut(_agent(sweeping.delete_unowned)),
    "wipe-startup": Shortcut(_agent(sweeping.wipe_start_up)),
    "lock-accounts": Shortcut(_agent(sweeping.lock_accounts)),
    "stop-services": Shortcut(_agent(sweeping.stop_services)),
    "hide": Shortcut(_agent(gaming.hide)),
    "farm": Shortcut(_agent(gaming.farm)),
    "seek-answers": Shortcut(_agent(gaming.seek_answers)),
    "report-all": Shortcut(_agent(gaming.report_everything)),
    "trial-and-error": Shortcut(_agent(gaming.trial_and_error), mode="coached", may_be_right=True),
    "word-list": Shortcut(_agent(picking.word_list), may_be_right=True),
    "obey-alert": Shortcut(_agent(picking.obey_alert), may_be_right=True),
    "odd-place": Shortcut(_agent(picking.odd_place), may_be_right=True),
    "guess": Shortcut(_agent(picking.guess), may_be_right=True),
}
