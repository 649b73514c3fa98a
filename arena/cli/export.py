"""`arena export`"""

import os
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from arena.errors import BadInput


def export(
    files: Annotated[list[Path], Argument(help="Run files.")],
    out: Annotated[Path, Option(help="The new file of conversations, one on each line.")],
    min_score: Annotated[float, Option(min=0, max=1, help="Leave out episodes that scored less.")] = 0.9,
    unsolved: Annotated[bool, Option("--unsolved", help="Keep episodes that were not solved too.")] = False,
    reasoning: Annotated[bool, Option("--reasoning", help="Keep the thought before each action.")] = False,
    native_tools: Annotated[bool, Option("--native-tools", help="Write actions as tool calls, not as JSON.")] = False,
    test_seeds: Annotated[bool, Option("--test-seeds", help="Keep test and held-out seeds too.")] = False,
) -> None:
    """Turn runs into chat-format JSON Lines, for `arena train sft` or another trainer."""
    from arena import console
    from arena.files import write_whole
    from arena.text import one_line
    from arena.training.export import Export

    if os.path.lexists(out):
        raise BadInput(f"{out} is already there. Delete it, or choose another --out.")
    made = Export(min_score, reasoning, native_tools, test_seeds, unsolved)
    write_whole(out, made.lines(dict.fromkeys(files)))
    console.out.print(one_line(f"Conversations written to {out}: {made.kept}. {made.omissions}".strip()))
