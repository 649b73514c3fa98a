"""Every way in which two runs differ, besides their results."""

from collections.abc import Iterator, Sequence
from typing import Any

from arena.records import Header
from arena.reports.policies import policy_of
from arena.reports.results import Row

# A header has null for one of these where each task has its own, so they are read from the episodes.
OF_EPISODES = ("mode", "generators version", "max_steps", "clock")
# Telling these apart is what a comparison is for, so they get no warning.
WHO_PLAYED = ("agent", "model", "base_model", "kind of policy", "policy")
NOT_SETTINGS = (*OF_EPISODES, *WHO_PLAYED, "weights")

Differences = dict[str, tuple[Any, Any]]  # The first run's value and the second's. None is one that it lacks.


def differences(first: Header, second: Header, pairs: Sequence[tuple[Row, Row]]) -> Differences:
    a, b = _terms(first), _terms(second)
    found = {name: (a.get(name), b.get(name)) for name in a | b if a.get(name) != b.get(name)}
    return between_episodes(pairs) | {name: values for name, values in found.items() if name not in OF_EPISODES}


def between_episodes(pairs: Sequence[tuple[Row, Row]]) -> Differences:
    found: Differences = {}
    for name in OF_EPISODES:
        if unlike := [(a.terms[name], b.terms[name]) for a, b in pairs if a.terms[name] != b.terms[name]]:
            first, second = (list(dict.fromkeys(side)) for side in zip(*unlike, strict=True))
            found[name] = _one_or_all(first), _one_or_all(second)
    return found


def unlike_settings(headers: Sequence[Header]) -> list[dict[str, Any]]:
    """For each run, its values of the settings in which these runs differ. A script has none to differ in."""
    own = [
        {name: value for name, value in _flat(header.settings).items() if name not in NOT_SETTINGS}
        for header in headers
    ]
    names = dict.fromkeys(name for settings in own for name in settings)
    unlike = [name for name in names if len({repr(settings.get(name)) for settings in own if settings}) > 1]
    return [{name: settings[name] for name in unlike if settings.get(name) is not None} for settings in own]


def described(found: Differences) -> Iterator[str]:
    named = {name: values for name, values in found.items() if name not in WHO_PLAYED}
    for name, (first, second) in named.items():
        if first is not None and second is not None:
            yield f"The {name} is {first} in the first run and {second} in the second."
    for side, run in enumerate(("first", "second")):
        if own := [f"{name} {values[side]}" for name, values in named.items() if values[1 - side] is None]:
            yield f"Only the {run} run has: {', '.join(own)}."


def _terms(header: Header) -> dict[str, Any]:
    return {"kind of policy": policy_of(header)} | _flat(header.terms)


def _flat(settings: dict[str, Any]) -> dict[str, Any]:
    """A group of settings, such as the attacker's, gives a term for each."""
    terms: dict[str, Any] = {}
    for name, value in settings.items():
        terms |= {f"{name} {part}": each for part, each in value.items()} if isinstance(value, dict) else {name: value}
    return terms


def _one_or_all(values: list[Any]) -> Any:
    return values[0] if len(values) == 1 else " or ".join(map(str, values))
