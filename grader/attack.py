"""What the attacker of self-play earns."""

from typing import Literal

Standing = Literal["valid", "malformed", "implausible", "unsolvable"]
MALFORMED, NOVELTY = -0.5, 0.2


def attacker_parts(standing: Standing, missed: float, *, novel: bool) -> dict[str, float]:
    """`missed` is from 0 to 1. Only a valid case reaches the defender, so no other earns from it."""
    valid = standing == "valid"
    return {
        "missed": missed if valid else 0.0,
        "novelty": NOVELTY if valid and novel else 0.0,
        "format": MALFORMED if standing == "malformed" else 0.0,
    }
