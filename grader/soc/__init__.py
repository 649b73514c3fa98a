"""Grades a SOC incident from what the agent was shown and what it decided."""
