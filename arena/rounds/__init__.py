"""The ways that an episode's turns can go: on a box, as one decision, or after an attacker's turn."""
