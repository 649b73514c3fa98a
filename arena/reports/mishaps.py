"""The episodes that a mean hides: those that it leaves out, that ended early, or that were given another try."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Self

from pydantic import BaseModel

from arena.reports.results import Listing, Results

NOUNS = {"errors": "error", "refusals": "refusal", "forfeits": "forfeit", "replayed": "replayed episode"}


class Mishaps(BaseModel):
    """Each is a number of episodes."""

    errors: int  # These have no score.
    refusals: int
    forfeits: int
    replayed: int  # These have a score, from an attempt that followed an error.

    @classmethod
    def of(cls, episodes: Iterable[Listing]) -> Self:
        found = [kind for each in episodes for kind in each.mishaps]
        return cls(**{kind: found.count(kind) for kind in NOUNS})

    def __str__(self) -> str:
        return " ".join(f"{kind.capitalize()}: {count}." for kind, count in self)

    @property
    def brief(self) -> str:
        """For a table's cell. It is empty if there are none."""
        return ", ".join(f"{count} {NOUNS[kind]}{'s' * (count > 1)}" for kind, count in self if count)


class GroupedMishaps(BaseModel):
    overall: Mishaps
    by_level: dict[str, Mishaps]
    by_task: dict[str, Mishaps]
    by_technique: dict[str, Mishaps]  # An error has no grade, which is what names an episode's techniques.


def grouped_mishaps(results: Results) -> GroupedMishaps:
    groups: dict[str, dict[str, list[Listing]]] = {name: defaultdict(list) for name in ("level", "task", "technique")}
    for key, listing in results.listing.items():
        groups["level"][listing.level].append(listing)
        groups["task"][key.task].append(listing)
        for technique in results.rows[key].by_technique if key in results.rows else ():
            groups["technique"][technique].append(listing)
    by_group = {
        f"by_{kind}": {name: Mishaps.of(each) for name, each in named.items()} for kind, named in groups.items()
    }
    return GroupedMishaps(overall=Mishaps.of(results.listing.values()), **by_group)
