"""Finding text in a run's commands and output. An exported page has no server, so `viewer/search.js` does the same."""

from collections.abc import Iterator

from pydantic_core import to_json

from arena.records import Step
from arena.reports.results import read_records
from arena.viewer.run import Document, Run, address_of

AROUND_CHARS = 60


def search(run: Run, text: str) -> list[Document]:
    """Each episode that holds the text, in any case of letters, with its first such step and the words around it."""
    wanted, found = text.lower(), []
    for key, record in read_records(run.path, run.results):
        steps = enumerate(record.steps, 1)
        hits = ((number, each) for number, step in steps for each in _texts(step) if wanted in each.lower())
        if hit := next(hits, None):
            at = hit[1].lower().index(wanted)
            excerpt = hit[1][max(at - AROUND_CHARS, 0) : at + len(wanted) + AROUND_CHARS]
            found.append(address_of(key) | {"step": hit[0], "excerpt": excerpt})
    return found


def _texts(step: Step) -> Iterator[str]:
    """As a transcript shows them."""
    if step.command is not None:
        yield step.command
    elif not step.forced:
        yield f"{step.tool} {to_json(step.args).decode()}" if step.args else step.tool or ""
    yield from (step.stdout, step.stderr)
