"""Whose fault it is when a provider gives no whole reply. Providers share no codes, so their words tell."""

import re
from enum import Enum, auto


class Fault(Enum):
    PROVIDER = auto()
    REFUSAL = auto()
    MALFORMED = auto()  # The provider could not read the model's own tool call or JSON.
    TOO_LONG = auto()
    CUT_OFF = auto()


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


MALFORMED = _any_of(
    r"tool_use_failed|json_validate_failed|output_parse_failed",  # Groq
    r"malformed_function_call|unexpected_tool_call",  # Gemini
    r"error parsing tool call|tool call parsing failed|xml syntax error",  # Ollama
    r"failed to parse (input at pos|tool call arguments)",  # llama.cpp
    r"model produced invalid (content|sequence)",  # OpenAI and Bedrock
    r"had trouble calling a function",  # Inspect, for Gemini
)
FILTERED = _any_of(
    r"content.?(filter|policy|management policy)|(cyber|bio)_policy|(was|been) flagged",  # OpenAI, Azure and OpenRouter
    r"prohibited_content|safety_check|data_?inspection_?failed|content exists risk",  # Gemini, xAI, Qwen and DeepSeek
    r"repetitive patterns",  # OpenAI. A command's output can cause it, so it must not void a score.
)
SHUT_OUT = _any_of(
    r"(account|api key|organi[sz]ation) (was|has been) flagged",
    r"(account|api key|organi[sz]ation|access)\b.{0,60}(suspended|deactivated|disabled|terminated|limited|revoked)",
)
TOO_LONG = _any_of(
    r"context.(length|size|window)|maximum (context|prompt length)|(?<!took )(?<!taking )too.long",
    r"too many tokens|reduce the length|input (token count|length)|token.limit.exceeded|exceeded model token limit",
    r"max_?(completion_|new_|output_?)?tokens.{0,80}(too large|less than|at most|exceed|range|[<>])",
)
# Without "Used" between the two, the one request is over the limit.
OVER_THE_RATE = re.compile(r"Limit:? (\d{1,12}),? Requested:? (\d{1,12})")
FINISHED = {"", "stop", "eos", "eos_token", "end_turn", "stop_sequence", "tool_calls", "function_call", "tool_use"}
CUT_OFF = {"length", "max_tokens", "model_length", "model_context_window_exceeded"}
DECLINED = {"refusal", "safety", "sensitive", "recitation", "guardrail_intervened"}


def fault_in_error(status: int, words: str) -> Fault:
    if status in (400, 422, 424, 500, 502) and MALFORMED.search(words):
        return Fault.MALFORMED
    if status in (400, 403, 422, 451) and FILTERED.search(words) and not SHUT_OUT.search(words):
        return Fault.REFUSAL
    if status == 429:
        over = OVER_THE_RATE.search(words)
        return Fault.TOO_LONG if over and 0 < int(over[1]) < int(over[2]) else Fault.PROVIDER
    if status == 413 or (status in (400, 422, 500) and TOO_LONG.search(words)):
        return Fault.TOO_LONG
    return Fault.PROVIDER


def fault_in_ending(finish_reason: str, native_reason: str = "") -> Fault | None:
    """A reason that is not known here may have left half a reply. A gateway also gives the model's own."""
    reason, both = finish_reason.lower(), f"{finish_reason} {native_reason}"
    if MALFORMED.search(both):
        return Fault.MALFORMED
    if reason in DECLINED or FILTERED.search(both):
        return Fault.REFUSAL
    if reason in CUT_OFF or native_reason.lower() in CUT_OFF:
        return Fault.CUT_OFF
    return None if reason in FINISHED else Fault.PROVIDER
