"""What a box may print to a person's terminal: text, and the codes that draw within the screen.

Nothing else passes, such as a code that sets the clipboard or the title, makes a link, or asks for an answer.
"""

import codecs
import re

LONGEST_CODE = 4096  # The rest of a longer one is shown as text.
_STRING = r"\x1b[\]PX^_k][^\x07\x1b\n]*"
_CODE = re.compile(
    rf"\x1b\[[0-?]*[ -/]*[@-~]|{_STRING}(?:\x07|\x1b\\)?|\x1b[ -/]*[0-~]|[\x00-\x07\x0b\x0c\x0e-\x1f\x7f-\x9f]"
)
_UNFINISHED = re.compile(rf"(?:\x1b\[[0-?]*[ -/]*|{_STRING}\x1b?|\x1b[ -/]*)\Z")
# Arrow keys, wrapping, the cursor, the second screen and marked pastes.
_MODES = r"(?:1|7|12|25|47|104[789]|2004)"
_HARMLESS = re.compile(
    r"\x1b\[(?:"
    r"[0-9;:]{0,80}m"  # Colour and weight.
    r"|[0-9]{0,3}(?:;[0-9]{0,3})?[@A-ILMPSTXZ`abdefrsu]"  # Moving and scrolling. A larger count would freeze a page.
    r"|[012]?[JK]"  # Erasing, but not the scrollback.
    rf"|\?{_MODES}(?:;{_MODES})*[hl]|4[hl]|!p"
    r")|\x1b[78=>DEM]|\x1b\([0B]"
)
# It undoes all that those can change. Resetting the margins moves the cursor, so that is saved first.
RESTORE = "\x1b[?1047l\x1b7\x1b[r\x1b8\x1b[0m\x1b(B\x1b>\x1b[4l\x1b[?1;2004l\x1b[?7;25h"
_NEW_ROW = re.compile(r"\x1b\[[0-9;]*[BEHdf]")


class Filter:
    """Takes a stream in pieces, which may be cut anywhere."""

    def __init__(self) -> None:
        self._decode = codecs.getincrementaldecoder("utf-8")("replace").decode
        self._held = ""

    def passed(self, printed: bytes) -> str:
        text = self._held + self._decode(printed)
        unfinished = _UNFINISHED.search(text, max(len(text) - LONGEST_CODE, 0))
        cut = unfinished.start() if unfinished else len(text)
        self._held = text[cut:]
        return _CODE.sub(lambda code: code[0] if _HARMLESS.fullmatch(code[0]) else "", text[:cut])


def without_codes(passed: str) -> str:
    """For a transcript. A program that fills the screen moves to each row, instead of ending a line."""
    return _CODE.sub("", _NEW_ROW.sub("\n", passed)).replace("\b", "")
