"""Measures speed and size through a real server."""
