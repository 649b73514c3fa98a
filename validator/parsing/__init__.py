"""Turns command text into words and a syntax tree."""
