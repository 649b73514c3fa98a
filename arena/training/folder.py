"""A training run's folder: its lineage, its checkpoints, the trained adapter and the evidence."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from arena.agents.hf.lineage import ADAPTER_FILE, Lineage, read_lineage, write_lineage
from arena.errors import ArenaError, BadInput

LOCK_NAME = ".lock"


@contextmanager
def open_folder(folder: Path, lineage: Lineage) -> Iterator[Path | None]:
    """Start a folder, or take up one with the same settings. Gives the checkpoint to resume from."""
    checkpoint = _last_checkpoint(folder)
    if checkpoint:
        _check_same(folder, read_lineage(folder), lineage)
    elif (folder / ADAPTER_FILE).exists():
        raise BadInput(f"{folder} holds a trained model, and no checkpoint to resume from. Choose another --out.")
    elif not _is_ours(folder) and is_taken(folder):
        raise BadInput(f"{folder} holds something other than a training run. Choose another --out.")
    with locked(folder):
        write_lineage(folder, lineage)
        yield checkpoint


def is_taken(folder: Path) -> bool:
    return folder.is_file() or any(folder.glob("[!.]*"))


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder / LOCK_NAME).acquire(blocking=False)
    except Timeout:
        raise BadInput(f"Another training run is using {folder}. Wait for it, or choose another --out.") from None
    except OSError as error:
        raise ArenaError(f"Cannot write {folder}: {error.strerror}.") from None
    with lock:
        yield


def _is_ours(folder: Path) -> bool:
    """Another program's file of settings may have the same name."""
    return {"format", "methods", "settings"} <= read_lineage(folder).model_fields_set


def step_of(checkpoint: Path | None) -> int:
    return int(checkpoint.name.removeprefix("checkpoint-")) if checkpoint else 0


def _last_checkpoint(folder: Path) -> Path | None:
    """The state is saved last, so one without it was cut short."""
    whole = (state.parent for state in folder.glob("checkpoint-*/trainer_state.json"))
    return max((each for each in whole if re.fullmatch(r"checkpoint-[0-9]+", each.name)), key=step_of, default=None)


def _check_same(folder: Path, there: Lineage, now: Lineage) -> None:
    old, new = ({"method": each.policy, **each.settings} for each in (there, now))
    if changes := [f"{key} is {old.get(key)!r} there and {new[key]!r} now" for key in new if old.get(key) != new[key]]:
        raise BadInput(
            f"Cannot resume {folder}: {'; '.join(changes)}. "
            "Use the same settings, or give a checkpoint as --model and choose another --out."
        )
