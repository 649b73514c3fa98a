"""Scenario and box state to grade and reward."""
