"""Task and seed to scenario."""
