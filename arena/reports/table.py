"""One row for each episode, for a data frame or a spreadsheet."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from arena.reports.groups import MEASURES
from arena.reports.policies import policy_of
from arena.reports.results import Results, read_records, read_results
from arena.text import one_line
from threats.splits import split_of

OF_RECORD = (
    *("level", "track", "mode", "max_steps", "stop_reason", "forfeited"),
    *("prompt_tokens", "completion_tokens", "cached_tokens", "reasoning_tokens", "seconds"),
)
COLUMNS = (
    *("run", "agent", "policy", "suite", "task", "seed", "variant", "repeat", "split"),
    *MEASURES,
    *OF_RECORD,
    *("refused", "replayed", "hints", "started", "error"),
)
MARK = ",".join(COLUMNS[:6])  # How a table of ours begins.
# Where a formula could start. A spreadsheet that is set to another language splits cells at semicolons.
FORMULA = re.compile(r'(?:^|(?<=;))(?=[\s"]*[-=+@\uff0d\uff1d\uff0b\uff20])')


def episode_rows(path: Path | str) -> list[dict[str, Any]]:
    """Yes and no are 1 and 0, so that they average. A measure that does not apply to an episode is None."""
    return list(rows_of(Path(path).name, Path(path), read_results(path)))


def rows_of(name: str, path: Path, results: Results) -> Iterator[dict[str, Any]]:
    header = results.header
    for key, record in read_records(path, results):
        row = results.rows.get(key)
        found: dict[str, Any] = {
            "run": name,
            "agent": header.model or header.agent,
            "policy": policy_of(header),
            "suite": str(header.suite) if header.suite else None,
            **key._asdict(),
            "split": None if record.track == "other" else split_of(key.seed),
            "cost": record.cost,  # An error has no measures, but it was paid for.
            **{str(measure): value for measure, value in (row.values.items() if row else ())},
            **{field: getattr(record, field) for field in OF_RECORD},
            "refused": record.refusal is not None,
            "replayed": bool(record.replays),
            "hints": record.breakdown.get("hints", 0),
            "started": record.started.isoformat() if record.started else None,
            "error": record.error,
        }
        yield {each: int(value) if isinstance(value := found.get(each), bool) else value for each in COLUMNS}


def as_csv(rows: Iterable[dict[str, Any]]) -> Iterator[bytes]:
    yield codecs.BOM_UTF8  # Without it, Excel guesses another encoding.
    yield _line(COLUMNS)
    for row in rows:
        yield _line(FORMULA.sub("'", one_line(each)) if isinstance(each, str) else each for each in row.values())


def _line(cells: Iterable[object]) -> bytes:
    csv.writer(text := io.StringIO()).writerow(cells)
    return text.getvalue().encode()
