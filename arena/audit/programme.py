"""Which checks an audit runs."""

from collections.abc import Iterator

from arena.audit.auditor import PoolAuditor
from arena.audit.conformance import check_conformance
from arena.audit.replays import check_replays
from arena.errors import BadInput
from arena.tracks import Check
from arena.tracks.fleet import audit as fleets
from arena.tracks.host import audit as hosts
from arena.tracks.host import incident_audit as incidents
from arena.tracks.host.scenarios import incident_of
from arena.tracks.registry import task_of, tracks
from arena.wire import Reset


def audit(auditor: PoolAuditor, name: str | None, scenario: Reset | None) -> Iterator[Check]:
    """Of a user's scenario, of the track with that name, or of all tracks."""
    if name and name not in tracks():
        raise BadInput(f"There is no track {name[:40]!r}. Choose from: {', '.join(tracks())}.")
    if scenario:
        kind = fleets if task_of(scenario)[0].name == "fleet" else incidents if incident_of(scenario) else hosts
        yield from kind.audit_own(auditor, scenario)
    for track in () if scenario else [tracks()[name]] if name else tracks().values():
        yield from check_conformance(auditor, track)
        yield from track.audit(auditor)
    yield from auditor.check_rewards()
    if auditor.sample:
        yield check_replays(auditor.sample[: len(auditor.seeds(10, 100))], auditor.jobs, auditor.backend)
