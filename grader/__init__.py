"""Computes grades and rewards from a scenario and the state of its box."""
