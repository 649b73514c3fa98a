"""Which runs may be ranked against each other: those that met the same cases on the same terms."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace

from arena.reports.differences import OF_EPISODES, unlike_settings
from arena.reports.summary import modes, splits, strays
from arena.viewer.run import Run

MAY_DIFFER = ("arena version", "image version")
NAMED_TASKS = 6  # More are only counted in a title.


@dataclass(frozen=True)
class League:
    title: str
    terms: str
    suite: bool
    ranks: dict[Run, int | None]  # Best first. It takes two runs that have scored every case to give a rank.
    settings: dict[Run, str]  # Each run's own, of those in which the league's runs differ.

    @property
    def lone(self) -> bool:
        return len(self.ranks) == 1 and not self.suite


def form_leagues(runs: Iterable[Run]) -> list[League]:
    members: dict[Hashable, list[Run]] = defaultdict(list)
    for run in runs:
        members[_cases(run), *(repr(run.header.terms.get(term)) for term in OF_EPISODES)].append(run)
    leagues = [_league(each) for each in members.values()]
    titles = Counter(each.title for each in leagues)
    leagues = [
        replace(each, title=f"{each.title}, as in {min(run.name for run in each.ranks)}")
        if titles[each.title] > 1
        else each
        for each in leagues
    ]
    return sorted(leagues, key=lambda each: (not each.suite, -len(each.ranks), each.title, each.terms))


def _cases(run: Run) -> Hashable:
    if run.header.suite and not strays(run.results):
        return str(run.header.suite)
    return frozenset(run.results.cases)


def _league(runs: list[Run]) -> League:
    def merit(run: Run) -> tuple[float, ...]:
        return run.coverage == 1, *(found.mean for found in run.overview.headline.values())

    first, terms = runs[0], runs[0].header.terms
    tasks = sorted({key.task for key in first.results.listing})
    named = ", ".join(tasks) if len(tasks) <= NAMED_TASKS else f"{len(tasks)} tasks"
    cases, count = _cases(first), len(first.results.cases)
    unit = "case" if any(run.header.repeats > 1 for run in runs) else "episode"
    own_choice = f"{count:,} {unit}{'' if count == 1 else 's'} of {named}" if count else "No episodes"
    suite = isinstance(cases, str)
    title = f"Suite {cases}" if suite else own_choice
    mode = str(terms.get("mode") or "") or " and ".join(modes(first.results.rows.values())) or "the usual modes"
    conditions = [mode, f"{terms.get('max_steps') or 'the usual'} steps"]
    conditions += ["realtime clock"] if terms.get("clock") == "realtime" else []
    conditions += [f"generators {terms.get('generators version')}"]
    conditions += [f"{' and '.join(seeds)} seeds"] if (seeds := splits(first.results.rows.values())) else []
    conditions += [f"mixed {term}s" for term in MAY_DIFFER if len({repr(r.header.terms.get(term)) for r in runs}) > 1]
    whole = [run for run in runs if run.coverage == 1]
    ranks = {
        run: 1 + sum(merit(other) > merit(run) for other in whole) if run in whole and whole[1:] else None
        for run in sorted(runs, key=merit, reverse=True)
    }
    settings = {
        run: ", ".join(f"{name} {value}" for name, value in own.items())
        for run, own in zip(runs, unlike_settings([run.header for run in runs]), strict=True)
    }
    return League(title, ", ".join(conditions), suite, ranks, settings)
