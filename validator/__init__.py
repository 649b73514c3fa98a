"""Command text to verdict."""
