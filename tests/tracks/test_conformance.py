"""Every registered track is tested here, with no edit to this file."""

import pytest

from arena.audit.conformance import check_conformance
from arena.tracks.registry import tracks


@pytest.mark.parametrize("name", tracks())
def test_the_track_conforms(auditor, name):
    checks = list(check_conformance(auditor, tracks()[name]))
    assert [(check.name, check.faults) for check in checks if not check.passed] == []
    assert len(checks) == 5
