"""What the viewer's script asks for, by name. A server makes each when asked, and an export holds them all."""

import math
from collections.abc import Callable, Iterator
from itertools import permutations

from pydantic_core import to_json

from arena.errors import BadInput
from arena.reports.comparison import compare, shared_cases
from arena.reports.differences import WHO_PLAYED, described
from arena.reports.results import read_records
from arena.viewer.leagues import form_leagues
from arena.viewer.library import Contents, Library
from arena.viewer.lineage import relation, usual_pair
from arena.viewer.overview import solved_within
from arena.viewer.run import Document, Run, address_of, transcript_of
from arena.viewer.search import search
from threats.catalogue import technique_titles

Name = list[str]
PAIRS_PER_PAGE = 50
SHOWN: dict[str, Callable[[float], bool]] = {"better": lambda gain: gain > 0, "worse": lambda gain: gain < 0}


def encode(document: object) -> bytes:
    return to_json(document, inf_nan_mode="null")


def find_document(library: Library, name: Name) -> object:
    contents = library.contents()

    def run(file: str) -> Run:
        for each in contents.runs.values():
            if file in (each.id, each.name):
                return each
        raise BadInput(f"There is no run called {file[:100]}. If it has been moved or replaced, reload the page.")

    match name:
        case ["index"]:
            return _index(contents)
        case ["episodes", file]:
            return run(file).episodes()
        case ["techniques", file]:
            return run(file).techniques
        case ["comparison", first, second]:
            return _comparison(run(first), run(second))
        case ["transcript", file, task, seed, *more]:
            return transcript_of(run(file).episode(run(file).find(task, seed, *more[:2])))
        case ["search", file, text]:
            return search(run(file), text)
        case ["usual pair"]:  # The rest are for /demo, which is never exported.
            return [each.id for each in usual_pair(form_leagues(contents.runs.values())) or ()]
        case ["pairs", before, after, shown, page]:
            return _pairs(run(before), run(after), shown, page)
    raise BadInput("The viewer has no such document.")


def all_documents(contents: Contents) -> Iterator[tuple[Name, object]]:
    """Those that a reader needs first come first."""
    runs = contents.runs.values()
    yield ["index"], _index(contents)
    for run in runs:
        yield ["episodes", run.id], run.episodes()
        yield ["techniques", run.id], run.techniques
    for first, second in permutations(runs, 2):
        yield ["comparison", first.id, second.id], _comparison(first, second)
    for run in runs:
        for key, record in read_records(run.path, run.results):
            yield ["transcript", run.id, *map(str, key)], transcript_of(record)


def _index(contents: Contents) -> Document:
    leagues = [
        {
            "title": league.title,
            "terms": league.terms,
            "lone": league.lone,
            "runs": [
                run.summary | {"rank": rank, "settings": league.settings[run]} for run, rank in league.ranks.items()
            ],
        }
        for league in form_leagues(contents.runs.values())
    ]
    return {"leagues": leagues, "skipped": list(contents.skipped.values()), "technique_titles": technique_titles()}


def _comparison(first: Run, second: Run) -> Document:
    try:
        comparison = compare(first.results, second.results, grouped=False)
    except BadInput as refusal:
        return {"refused": str(refusal)}
    shared = shared_cases(first.results, second.results)
    differences = {name: each for name, each in comparison.differences.items() if name not in (*WHO_PLAYED, "weights")}
    told = set(described(comparison.differences))  # The pages have a table of these, beside the figures.
    return comparison.model_dump(include={"overall", "pairs", "means", "solved_only_by"}) | {
        "differences": differences,
        "warnings": [warning for warning in comparison.warnings if warning not in told],
        "solved_within": [
            solved_within([row for row in run.results.rows.values() if row.case in shared]) for run in (first, second)
        ],
        "left_out": [f"{key.seed} {key.variant} {key.task}" for key in first.results.rows if key.case not in shared],
    }


def _pairs(before: Run, after: Run, shown: str, page: str) -> Document:
    """The same cases in two runs, a page at a time. They go by seed, so that the first page is no flattering choice."""
    is_shown = SHOWN.get(shown, lambda gain: True)
    shared = shared_cases(before.results, after.results)
    cases = [case for case, (was, now) in shared.items() if is_shown(now.values["score"] - was.values["score"])]
    cases.sort(key=lambda case: (case.seed, case.task))
    pages = max(math.ceil(len(cases) / PAIRS_PER_PAGE), 1)
    number = next((each for each in range(1, pages + 1) if str(each) == page), 1)
    pairs = [
        {
            **address_of(before.first_scored(case)),
            "scores": [row.values["score"] for row in shared[case]],  # Means, if the case has repeats.
            "sides": [transcript_of(run.episode(run.first_scored(case))) for run in (before, after)],
        }
        for case in cases[(number - 1) * PAIRS_PER_PAGE : number * PAIRS_PER_PAGE]
    ]
    return {"total": len(cases), "page": number, "pages": pages, "pairs": pairs, "relation": relation(before, after)}
