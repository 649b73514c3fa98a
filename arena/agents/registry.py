"""Agents by name."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from arena.agents.attackers import Searcher, random_attacker
from arena.agents.base import Agent
from arena.agents.baselines import classifier_agent, random_agent
from arena.agents.flawed import FLAWED
from arena.agents.hf.player import open_local_model
from arena.agents.llm.agent import LLMAgent
from arena.agents.llm.chat import Chat
from arena.agents.llm.client import Client
from arena.agents.llm.endpoint import find_endpoint
from arena.agents.llm.options import LLMOptions
from arena.agents.llm.relay import Courier, Relay, TerminalCourier
from arena.agents.oracle import Oracle
from arena.agents.playbook import Playbook
from arena.agents.shortcuts import SHORTCUTS
from arena.agents.shortcuts.casework import CASEWORK_SHORTCUTS
from arena.errors import BadInput
from arena.runs.records import EpisodeRecord
from arena.wire import Reset
from threats.tasks import SELFPLAY_TRIAGE

BUILT_IN: dict[str, Callable[[Reset], Agent]] = {
    "playbook": lambda reset: Playbook(),
    "oracle": Oracle,
    "random": random_agent,
    "classifier": classifier_agent,
    **FLAWED,
    **CASEWORK_SHORTCUTS,
    **{name: shortcut.make_agent for name, shortcut in SHORTCUTS.items()},
}
KNOW_THE_ANSWERS = {"oracle", "hide", *FLAWED}


@dataclass(frozen=True)
class Player:
    """Makes an agent for each episode, and describes it for the run file."""

    name: str
    make_agent: Callable[[Reset], Agent]
    model: str | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    hear: Callable[[EpisodeRecord], None] = lambda record: None  # Of each episode of its run, also on resuming.
    attacker: "Player | None" = None

    def against(self, attacker: "Player") -> "Player":
        described = {"name": attacker.name, "model": attacker.model, **attacker.settings}
        return replace(self, settings=self.settings | {"attacker": described}, hear=attacker.hear, attacker=attacker)

    def name_in(self, reset: Reset) -> str:
        """Whom the curriculum is to know the episode by. In selfplay-triage it follows the attacker."""
        known = self.attacker if self.attacker and reset.adaptive_task == SELFPLAY_TRIAGE else self
        return (known.model or known.name)[:100]


@contextmanager
def open_player(name: str, options: LLMOptions, courier: Courier | None = None) -> Iterator[Player]:
    """`courier` carries an interactive run's prompts. By default they go through the terminal."""
    if name in BUILT_IN:
        if options != LLMOptions():
            raise BadInput(f"The {name} agent uses no model. Add --agent llm or hf, or leave out the model options.")
        yield Player(name, BUILT_IN[name])
    elif name == "hf":
        local, prompted, described = open_local_model(options)
        with closing(local):
            yield Player(name, lambda reset: LLMAgent(local, prompted), local.model, prompted.recorded() | described)
    elif name == "llm":
        courier = courier or TerminalCourier()
        chat: Chat = Relay(options.model, courier) if options.interactive else Client(find_endpoint(options), options)
        with closing(chat):
            yield Player(name, lambda reset: LLMAgent(chat, options), chat.model, options.recorded())
    else:
        raise BadInput(f"There is no agent {name[:40]!r}. Choose from {', '.join(BUILT_IN)}, llm and hf.")


@contextmanager
def open_attacker(name: str, options: LLMOptions) -> Iterator[Player]:
    if name == "llm":
        with open_player(name, options) as player:
            yield player
    elif name == "searching":
        searcher = Searcher()
        yield Player(name, searcher.make_agent, hear=searcher.hear)
    elif name == "random":
        yield Player(name, random_attacker)
    else:
        raise BadInput(f"There is no attacker {name[:40]!r}. Choose from searching, random and llm.")
