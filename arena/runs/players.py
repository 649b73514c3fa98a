"""Who plays a run: an agent of ours by its name, a model, or a user's own class."""

import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from arena.agents.base import Agent, MakeAgent
from arena.agents.hf.player import open_local_model
from arena.agents.llm.agent import LLMAgent
from arena.agents.llm.options import LLMOptions
from arena.agents.llm.relay import Carry, RelayChat, carry_by_terminal
from arena.agents.playbook import Playbook
from arena.agents.playbook.teacher import Teacher
from arena.errors import BadInput
from arena.records import EpisodeRecord
from arena.runs.loop import MakePlayer
from arena.runs.plan import Plan
from arena.tracks.adaptive.attackers import Searcher, random_attacker
from arena.tracks.adaptive.flawed import FLAWED
from arena.tracks.casework.shortcuts import CASEWORK_SHORTCUTS, random_agent
from arena.tracks.host.shortcuts import SHORTCUTS
from arena.tracks.oracle import Oracle
from arena.tracks.registry import adaptive_task
from arena.tracks.supply.classifier import classifier_agent
from arena.wire import Reset, Role
from threats.genomes import SELFPLAY_HUNT, SELFPLAY_TRIAGE

BUILT_IN: dict[str, MakeAgent] = {
    "playbook": lambda reset: Playbook(),
    "teacher": lambda reset: Teacher(),
    "oracle": Oracle,
    "random": random_agent,
    "classifier": classifier_agent,
    **FLAWED,
    **CASEWORK_SHORTCUTS,
    **{name: shortcut.make_agent for name, shortcut in SHORTCUTS.items()},
}
OWN_AGENT = "own agent"
KNOW_THE_ANSWERS = {"oracle", "hide", *FLAWED}


@dataclass(frozen=True)
class Player:
    """Makes an agent for each episode, and describes it for the run file."""

    name: str
    make_agent: MakePlayer
    model: str | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    hear: Callable[[EpisodeRecord], None] = lambda record: None  # Of each episode of its run, also on resuming.
    attacker: "Player | None" = None
    policy: str | None = None

    @property
    def title(self) -> str:
        return self.model or self.name

    def name_in(self, reset: Reset) -> str:
        """The name for the curriculum. In selfplay-triage, that keeps track of the attacker."""
        known = self.attacker if self.attacker and adaptive_task(reset) == SELFPLAY_TRIAGE else self
        return known.title[:100]


@contextmanager
def open_player(
    name: str, options: LLMOptions | None = None, carry: Carry | None = None, role: Role = "defender"
) -> Iterator[Player]:
    """`carry` takes an interactive run's prompts to a person. By default the terminal does."""
    options = options or LLMOptions()
    if name in BUILT_IN or ":" in name:
        if options != LLMOptions():
            raise BadInput(f"The {name} agent uses no model. Add --agent llm or hf, or leave out the model options.")
        yield Player(name, BUILT_IN[name]) if name in BUILT_IN else own_player(_load(name), name)
    elif name == "hf":
        local, prompted, described = open_local_model(options)
        with closing(local):
            yield Player(name, lambda reset: LLMAgent(local, prompted), local.model, prompted.recorded() | described)
    elif name == "llm" and options.interactive:
        relay = RelayChat(options.model, carry or carry_by_terminal)
        yield Player(name, lambda reset: LLMAgent(relay, options), relay.model, options.recorded())
    elif name == "llm":
        from arena.agents.llm.endpoint import find_endpoint

        endpoint = find_endpoint(options)
        from arena.agents.llm.client import Client  # The SDK takes a second to import.

        with closing(Client(endpoint, options)) as client:
            hear = partial(_hold_to_model, client.expect, role)
            yield Player(
                name, lambda reset: LLMAgent(client, options, client.hide), client.model, options.recorded(), hear
            )
    else:
        raise BadInput(
            f"There is no agent {name[:40]!r}. Name your own as module:Class or file.py:Class, give llm or hf for a "
            f"model, or choose from: {', '.join(BUILT_IN)}."
        )


def _hold_to_model(expect: Callable[[str], None], role: Role, record: EpisodeRecord) -> None:
    """So that a run is resumed by the model that began it."""
    for step in record.steps:
        if step.model and step.role == role:
            expect(step.model)


def own_player(make: Callable[[], Agent], name: str) -> Player:
    """The agent is not told its reset, since the task and the seed give the answers."""
    if not callable(make):
        raise BadInput(
            "Each episode needs a new agent. Give its class, or a function that takes nothing and makes one."
        )

    def make_agent(reset: Reset) -> Agent:
        try:
            agent = make()
        except Exception as error:
            raise BadInput(f"{name}() failed: {error!r}. It is called with no arguments, for each episode.") from error
        if not callable(getattr(agent, "act", None)):
            raise BadInput(f"{name} has no method act. Give it one that takes an Observation and returns an Action.")
        return agent

    return Player(name, make_agent, policy=OWN_AGENT)


def _load(name: str) -> Any:
    module, _, attribute = name.rpartition(":")
    file = Path(module if module.endswith(".py") else f"{module}.py")
    folder = str(file.parent.resolve())
    sys.path.insert(0, folder)
    try:
        loaded = import_module(file.stem)
    except Exception as error:
        raise BadInput(f"Cannot load the agent {name}: {type(error).__name__}: {error}") from error
    finally:  # From here on, a file of the user's must not stand in for a library's module of the same name.
        sys.path.remove(folder)
        sys.path.append(folder)
    if not hasattr(loaded, attribute):
        hint = "".join(f" Did you mean {close}?" for close in get_close_matches(attribute, dir(loaded), n=1))
        raise BadInput(f"Cannot load the agent {name}: {module} has no attribute {attribute!r}.{hint}")
    return getattr(loaded, attribute)


@contextmanager
def facing(
    player: Player,
    plan: Plan,
    attacker: str | None = None,
    options: LLMOptions | None = None,
    carry: Carry | None = None,
) -> Iterator[Player]:
    """The defender, against an attacker if the plan has self-play."""
    if not plan.takes(SELFPLAY_TRIAGE, SELFPLAY_HUNT):
        if attacker:
            raise BadInput(f"--attacker is for self-play. Add {SELFPLAY_TRIAGE} or {SELFPLAY_HUNT} to --task-ids.")
        yield player
        return
    opening = open_player("llm", options, carry, "attacker") if attacker == "llm" else nullcontext(_scripted(attacker))
    with opening as opened:

        def hear(record: EpisodeRecord) -> None:
            player.hear(record)
            opened.hear(record)

        described = {"name": opened.name, "model": opened.model, **opened.settings}
        yield replace(player, settings=player.settings | {"attacker": described}, hear=hear, attacker=opened)


def _scripted(attacker: str | None) -> Player:
    if attacker == "random":
        return Player(attacker, random_attacker)
    if attacker and attacker != "searching":
        raise BadInput(f"There is no attacker {attacker[:40]!r}. Choose from searching, random and llm.")
    searcher = Searcher()
    return Player("searching", searcher.make_agent, hear=searcher.hear)
