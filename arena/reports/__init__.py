"""What a run file shows, and how surely. Reports are plain data: `model_dump()` gives what `--json` prints."""

from arena.reports.comparison import Comparison, compare
from arena.reports.results import Results, read_results
from arena.reports.summary import Summary, summarise
from arena.reports.table import episode_rows

__all__ = ["Comparison", "Results", "Summary", "compare", "episode_rows", "read_results", "summarise"]
