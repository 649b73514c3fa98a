"""Command text to words and a syntax tree."""
