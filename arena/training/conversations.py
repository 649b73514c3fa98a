"""Reading the file that `arena export` writes."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from arena.agents.hf.messages import TemplateMessage
from arena.errors import BadInput
from arena.runs.limits import problem_in
from arena.runs.reader import read_lines


class Conversation(BaseModel):
    messages: list[TemplateMessage]
    tools: list[dict[str, Any]] = []

    @property
    def replies(self) -> list[str]:
        return [message.content or "" for message in self.messages if message.role == "assistant"]


@dataclass(frozen=True)
class Data:
    conversations: list[Conversation]

    @property
    def native_tools(self) -> bool:
        return bool(self.conversations[0].tools)

    @property
    def reasoning(self) -> bool:
        replies = [reply for each in self.conversations for reply in each.replies]
        return any(reply if self.native_tools else reply.startswith('{"thought"') for reply in replies)

    @property
    def is_triage(self) -> bool:
        return all("submit_triage" in (each.messages[0].content or "") for each in self.conversations)

    @property
    def digest(self) -> str:
        return hashlib.sha256("".join(each.model_dump_json() for each in self.conversations).encode()).hexdigest()[:16]


def read_data(path: Path) -> Data:
    conversations = []
    for line in read_lines(path):
        try:
            conversations.append(Conversation.model_validate_json(line.text))
        except ValidationError as error:
            raise BadInput(
                f"{path}, line {line.number}, is no conversation in UTF-8: {problem_in(error)}. "
                "To make them from a run file, use `arena export`."
            ) from None
        if not conversations[-1].replies:
            raise BadInput(f"{path}, line {line.number}, has no assistant message to learn from. Delete that line.")
    if not conversations:
        raise BadInput(f"{path} is empty. Make it with `arena export`.")
    if len({bool(each.tools) for each in conversations}) > 1:
        raise BadInput(f"{path} mixes tool calls with JSON replies. Export all of it with --native-tools, or none.")
    return Data(conversations)
