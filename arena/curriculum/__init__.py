"""Cases kept at the edge of an agent's skill."""
