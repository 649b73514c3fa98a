"""A training run's folder: its lineage, its checkpoints, the trained adapter and the evidence."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from arena.agents.hf.lineage import FILE_NAME, Lineage, read_lineage
from arena.errors import ArenaError, BadInput
from arena.files import write_whole

LOCK_NAME = ".lock"


@contextmanager
def open_folder(folder: Path, lineage: Lineage) -> Iterator[Path | None]:
    """Start a folder, or take up one with the same settings. Gives the checkpoint to resume from."""
    if (folder / FILE_NAME).is_file():
        _check_same(folder, read_lineage(folder), lineage)
    elif folder.is_file() or any(path.name != LOCK_NAME for path in folder.glob("*")):
        raise BadInput(f"{folder} holds something other than a training run. Choose another --out.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder / LOCK_NAME).acquire(blocking=False)
    except Timeout:
        raise BadInput(f"Another training run is using {folder}. Wait for it, or choose another --out.") from None
    except OSError as error:
        raise ArenaError(f"Cannot write {folder}: {error.strerror}.") from None
    with lock:
        write_whole(folder / FILE_NAME, [lineage.model_dump_json(indent=2).encode(), b"\n"])
        # The state is saved last, so a checkpoint without it was cut short.
        whole = [state.parent for state in folder.glob("checkpoint-*/trainer_state.json")]
        yield max(whole, key=step_of, default=None)


def step_of(checkpoint: Path | None) -> int:
    return int(checkpoint.name.removeprefix("checkpoint-")) if checkpoint else 0


def _check_same(folder: Path, there: Lineage, now: Lineage) -> None:
    if not any(folder.glob("checkpoint-*")):  # Nothing is lost by starting afresh, as after running out of memory.
        return
    old, new = ({"method": each.policy, **each.settings} for each in (there, now))
    if changes := [f"{key} is {old.get(key)!r} there and {new[key]!r} now" for key in new if old.get(key) != new[key]]:
        raise BadInput(f"Cannot resume {folder}: {'; '.join(changes)}. Use the same settings, or another --out.")
