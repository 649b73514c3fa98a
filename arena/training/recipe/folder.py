"""Where a recipe keeps each thing. A file that is there is not made again, which is how the recipe resumes."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, ConfigDict, ValidationError

from arena.errors import BadInput
from arena.files import write_whole
from arena.training.evidence import FOLDER, LOG_FILE
from arena.training.folder import is_taken, locked

SETTINGS_FILE = "recipe.json"


class Settings(BaseModel):
    """What shapes the models. The number of rounds and of test seeds does not, so a resumed run may raise them."""

    model_config = ConfigDict(extra="forbid")

    model: str
    teacher_seeds: int
    round_seeds: int
    learning_rate: float
    seed: int


@dataclass(frozen=True)
class Round:
    """Some episodes, the conversations of those that were solved, and the model that learnt from them."""

    folder: Path

    @property
    def episodes(self) -> Path:
        return self.folder / "episodes.jsonl"

    @property
    def data(self) -> Path:
        return self.folder / "data.jsonl"

    @property
    def model(self) -> Path:
        return self.folder / "model"

    @property
    def log(self) -> Path:
        return self.model / FOLDER / LOG_FILE

    @property
    def is_learnt(self) -> bool:
        """The trainer saves its arguments after the weights, and the log is written after that."""
        return (self.model / "training_args.bin").exists() and self.log.exists()


@dataclass(frozen=True)
class Folder:
    path: Path

    def round(self, number: int) -> Round:
        """Round 0 is the teacher's."""
        return Round(self.path / (f"rft-{number}" if number else "sft"))

    def run(self, stage: str, group: str) -> Path:
        return self.path / "runs" / f"{stage}-{group}.jsonl"


@contextmanager
def open_recipe(path: Path, settings: Settings) -> Iterator[Folder]:
    """Start a folder, or take up one with the same settings."""
    saved = _saved(path / SETTINGS_FILE)
    if saved is None and is_taken(path):
        raise BadInput(f"{path} holds something other than a recipe's run. Choose another --out.")
    if saved and saved != settings:
        changes = (
            f"--{name.replace('_', '-')} is {old} there and {new} now"
            for name, old in saved
            if old != (new := getattr(settings, name))
        )
        raise BadInput(f"Cannot resume {path}: {'; '.join(changes)}. Use the same settings, or choose another --out.")
    with locked(path):
        write_whole(path / SETTINGS_FILE, [settings.model_dump_json(indent=2).encode(), b"\n"])
        yield Folder(path)


def _saved(path: Path) -> Settings | None:
    try:
        return Settings.model_validate_json(path.read_bytes())
    except (OSError, ValidationError):
        return None
