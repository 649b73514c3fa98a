"""What a trained model's folder says of how it was made."""

from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError

from arena.errors import BadInput
from arena.files import write_whole
from arena.wire import first_problem

FILE_NAME = "training.json"
ADAPTER_FILE = "adapter_config.json"

# RFT is SFT on the model's own solved episodes. `lora` is for an adapter from another trainer.
Method = Literal["sft", "rft", "grpo", "lora"]


class Lineage(BaseModel):
    format: Literal[1] = 1
    methods: list[Method] = Field(default_factory=list, description="In order.")
    reasoning: bool = False
    native_tools: bool = False
    settings: dict[str, Any] = Field(default_factory=dict, description="Of the last method.")

    @property
    def policy(self) -> str:
        return "+".join(self.methods) or "base"


def read_lineage(model: str | Path) -> Lineage:
    path = Path(model, FILE_NAME)
    if not path.is_file():
        return Lineage(methods=["lora"] if Path(model, ADAPTER_FILE).is_file() else [])
    try:
        return Lineage.model_validate_json(path.read_text("utf-8-sig", "replace"))
    except ValidationError as error:
        raise BadInput(f"{path} is damaged: {first_problem(error)}. Restore it, or delete it.") from None


class _Adapter(BaseModel):
    base_model_name_or_path: str


def base_of(model: str) -> str:
    """The model that an adapter was trained from. Any other model is its own base."""
    path = Path(model, ADAPTER_FILE)
    return _Adapter.model_validate_json(path.read_bytes()).base_model_name_or_path if path.is_file() else model


def write_lineage(folder: Path, lineage: Lineage) -> None:
    write_whole(folder / FILE_NAME, [lineage.model_dump_json(indent=2).encode(), b"\n"])
