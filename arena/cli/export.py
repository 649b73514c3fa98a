"""`arena export`"""

import os
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from arena.errors import BadInput

MIN_SCORE = 0.9


def export(
    files: Annotated[list[Path], Argument(help="Run files, or one log of `inspect eval arena/defend`.")],
    out: Annotated[Path, Option(help="The new file: conversations, one on each line, or the log's run file.")],
    min_score: Annotated[float, Option(min=0, max=1, help="Leave out episodes that scored less.")] = MIN_SCORE,
    unsolved: Annotated[bool, Option("--unsolved", help="Keep episodes that were not solved too.")] = False,
    reasoning: Annotated[bool, Option("--reasoning", help="Keep the thought before each action.")] = False,
    native_tools: Annotated[bool, Option("--native-tools", help="Write actions as tool calls, not as JSON.")] = False,
    test_seeds: Annotated[bool, Option("--test-seeds", help="Keep test and held-out seeds too.")] = False,
    price: Annotated[
        str | None, Option(metavar="IN,OUT[,CACHED]", help="For a log: US dollars for a million tokens.")
    ] = None,
) -> None:
    """Turn runs into chat-format JSON Lines for a trainer, or a log of Inspect's into a run file."""
    from arena import console
    from arena.files import write_whole
    from arena.text import one_line
    from arena.training.export import Export

    if os.path.lexists(out):
        raise BadInput(f"{out} is already there. Delete it, or choose another --out.")
    if any(map(_is_inspects, files)):
        if files[1:] or min_score != MIN_SCORE or unsolved or reasoning or native_tools or test_seeds:
            raise BadInput("A log becomes a run file whole. Convert it alone, and then export that file.")
        episodes = _convert(files[0], out, price)
        console.out.print(one_line(f"Episodes written to {out}: {episodes}."))
        return
    if price is not None:
        raise BadInput("--price is for a log of Inspect's. Leave it out.")
    made = Export(min_score, reasoning, native_tools, test_seeds, unsolved)
    write_whole(out, made.lines(dict.fromkeys(files)))
    console.out.print(one_line(f"Conversations written to {out}: {made.kept}. {made.omissions}".strip()))


def _is_inspects(path: Path) -> bool:
    """Its logs end in .eval or .json, as a run file may too."""
    from arena.runs.reader import read_header

    if path.suffix.lower() in (".eval", ".json") and path.is_file():
        try:
            read_header(path)
        except BadInput:
            return True
    return False


def _convert(log: Path, out: Path, price: str | None) -> int:
    from arena.extras import missing_extra
    from arena.files import write_whole

    if not find_spec("inspect_ai"):
        raise missing_extra("inspect")
    from arena.inspect_ai.logs import Conversion
    from arena.runs.budget import Price

    conversion = Conversion(log, None if price is None else Price.parse(price))
    write_whole(out, conversion.lines())
    return conversion.episodes
