"""Reads the files that an incident names into its fields, so that those alone can be played, sent and saved."""

from pathlib import Path
from typing import Any

from threats.errors import BadScenario, Place
from threats.incident import placeholders
from threats.yaml_file import read_bounded, text_of

MAIN_FILE = "scenario.yaml"


def with_files(fields: Any, folder: Path | None, place: Place = ()) -> Any:
    """Each `from` becomes a `text`. A lone file has no folder, as what lies beside it is not its author's."""
    if isinstance(fields, list):
        return [with_files(each, folder, (*place, index)) for index, each in enumerate(fields)]
    if not isinstance(fields, dict):
        return fields
    filled = {name: with_files(value, folder, (*place, name)) for name, value in fields.items()}
    if "from" in filled and {"files", "logs"}.intersection(place[-2:]):
        try:
            if "text" in filled:
                raise BadScenario("give either text or from")
            if folder is None:
                raise BadScenario(f"this needs a folder; call the file {MAIN_FILE}, and give the arena its folder")
            filled["text"] = _read(folder, str(filled.pop("from")))
        except BadScenario as error:
            raise BadScenario(str(error), (*place, "from")) from None
    return filled


def _read(folder: Path, name: str) -> str:
    placeholders.checked(name)
    # A folder from someone else must not put this machine's files into a box and a run file.
    file = folder / name.replace("\\", "/")
    if not (file.is_file() and file.resolve().is_relative_to(folder.resolve())):
        raise BadScenario(f"there is no file {name[:80]!r} inside the scenario's folder; put it there")
    try:
        lines = text_of(read_bounded(file)).split("\n")
    except BadScenario as error:
        raise BadScenario(f"{name}: {error}") from None
    for number, line in enumerate(lines, 1):
        try:
            placeholders.checked(line)
        except BadScenario as error:
            raise BadScenario(f"line {number} of {name}: {error}") from None
    return "\n".join(lines).lstrip("\n")
