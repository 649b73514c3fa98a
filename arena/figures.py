"""The look that all plots share."""

import warnings
from collections.abc import Callable
from io import BytesIO

import matplotlib
from matplotlib.figure import Figure

LABEL_CHARS = 48
STYLE = {
    "text.parse_math": False,  # A model's name may hold dollar signs.
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.alpha": 0.3,
}


def png(width: float, height: float, draw: Callable[[Figure], None], mark: str = "threat-arena") -> bytes:
    """The size is in inches. The image begins with `mark`, by which a command knows that it may draw it again."""
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing")
        draw(figure := Figure(figsize=(width, height), dpi=120, layout="constrained"))
        figure.savefig(image := BytesIO(), format="png", metadata={"Software": mark})
    return image.getvalue()
