"""What a provider says that a request used, in the fields that each one documents."""

from typing import Any

TICKS_PER_DOLLAR = 10**10  # xAI's unit.
LARGEST = 1e12


def read_usage(usage: object) -> dict[str, Any]:
    """As `Completion` takes it. A figure that is absent or makes no sense is left out, and the reply still counts."""

    def count(*path: str) -> int:
        return int(_figure(usage, *path) or 0)

    prompt, completion = count("prompt_tokens"), count("completion_tokens")
    # Gemini and xAI count the thinking in the total, and not in the completion.
    uncounted = max(count("total_tokens") - prompt - completion, 0)
    cached = count("prompt_tokens_details", "cached_tokens") or count("prompt_cache_hit_tokens")  # DeepSeek's name.
    return {
        "prompt_tokens": prompt,
        "completion_tokens": completion + uncounted,
        "cached_tokens": cached,
        "reasoning_tokens": count("completion_tokens_details", "reasoning_tokens") or uncounted,
        "cost": _cost(usage),
    }


def _cost(usage: object) -> float | None:
    if (ticks := _figure(usage, "cost_in_usd_ticks")) is not None:
        return ticks / TICKS_PER_DOLLAR
    cost = _figure(usage, "cost")
    # With the user's own key behind it, OpenRouter's `cost` is only its fee.
    if cost is not None and isinstance(usage, dict) and usage.get("is_byok"):
        return cost + (_figure(usage, "cost_details", "upstream_inference_cost") or 0)
    return cost


def _figure(found: object, *path: str) -> float | None:
    for name in path:
        found = found.get(name) if isinstance(found, dict) else None
    return found if isinstance(found, int | float) and 0 <= found < LARGEST else None
