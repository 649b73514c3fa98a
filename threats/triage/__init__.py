"""Triage: one alert, a window of logs, and one decision."""
