"""Players of an episode."""
