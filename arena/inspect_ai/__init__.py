"""The arena as a task of Inspect AI."""
