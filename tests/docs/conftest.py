import logging
from dataclasses import replace
from functools import cache

import pytest

from arena.runs import plan as plans
from arena.runs.plan import Series
from arena.tracks.supply import classifier
from tests.llm.provider import no_real_settings, provider
from tests.server.conftest import no_server_settings, server, start_server

__all__ = ["no_real_settings", "no_server_settings", "provider", "server", "start_server"]


@pytest.fixture(autouse=True)
def nothing_left_behind(monkeypatch):
    """Commands expect a process of their own, so they add log handlers."""
    monkeypatch.setattr(logging.getLogger("arena"), "handlers", [])


@pytest.fixture
def tiny_runs(monkeypatch):
    """Each run is planned in full, so a wrong task, suite or seed is refused. Only its first episode is played."""
    choose_plan = plans.choose_plan

    def choose_first(*args, **options):
        plan = choose_plan(*args, **options)
        name, series = next(iter(plan.series.items()))
        return replace(plan, series={name: Series(series.reset, [series.seeds[0][:1]])})

    monkeypatch.setattr(plans, "choose_plan", choose_first)
    # A cache of its own keeps this poor classifier from other tests.
    monkeypatch.setattr(classifier, "FITTING_SEEDS", classifier.FITTING_SEEDS[:5])
    monkeypatch.setattr(classifier, "_fitted", cache(classifier._fitted.__wrapped__))
