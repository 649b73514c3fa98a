"""What a trained model's folder says of how it was made."""

from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError

from arena.errors import BadInput
from arena.runs.reader import first_problem

FILE_NAME = "training.json"

Method = Literal["sft", "grpo"]


class Lineage(BaseModel):
    format: Literal[1] = 1
    methods: list[Method] = Field(default_factory=list, description="In order. None for a model from elsewhere.")
    reasoning: bool = False
    native_tools: bool = False
    settings: dict[str, Any] = Field(default_factory=dict, description="Of the last method.")

    @property
    def policy(self) -> str:
        return "+".join(self.methods) or "base"


def read_lineage(model: str | Path) -> Lineage:
    """A checkpoint shares that of the training folder that holds it."""
    folder = Path(model)
    path = (folder.parent if folder.name.startswith("checkpoint-") else folder) / FILE_NAME
    try:
        return Lineage.model_validate_json(path.read_text("utf-8-sig", "replace")) if path.is_file() else Lineage()
    except ValidationError as error:
        raise BadInput(f"{path} is damaged: {first_problem(error)}. Restore it, or delete it.") from None
