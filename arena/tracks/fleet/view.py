"""A fleet's map and timeline: what an onlooker may see while it runs, and all that happened once it is over."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import asdict
from typing import cast

from arena.breakdown import Breakdown, Event, FleetHost, FleetView, ReportResult, ThreatResult
from grader.fleet import FleetGrade, Loose
from threats.fleet.campaign import Holdings
from threats.fleet.model import Company, Dependency, Member


def public_view(company: Company, minute: int, events: Iterable[Event], isolated: Container[str]) -> FleetView:
    """Only what the runbook, `fleetctl` and the agent's own commands tell."""
    hosts = [_host(host, isolated) for host in company.hosts.values()]
    for shown in (each for each in hosts if not company.hosts[each["name"]].is_listed):
        shown["address"], shown["roles"] = "", []
    listed = [each for each in company.dependencies if each.is_listed]
    return _view(minute, hosts, listed, [event for event in events if event["side"] == "responder"])


def whole_view(
    company: Company,
    minute: int,
    events: Iterable[Event],
    isolated: Container[str],
    holdings: Sequence[Holdings],
    grade: FleetGrade,
) -> FleetView:
    reached = {host for held in holdings for host in held.hosts}
    left = {host for each in grade.loose for host, _ in each.left}
    hosts = [_host(host, isolated) for host in company.hosts.values()]
    for shown in hosts:
        shown["state"] = "left" if shown["name"] in left else "cleaned" if shown["name"] in reached else "untouched"
    acts: list[Event] = [
        {"minute": act.minute, "side": "intruder", "host": act.host, "source": act.source, "text": act.text}
        for held in holdings
        for act in held.acts
    ]
    return _view(minute, hosts, company.dependencies, [*events, *acts])


def breakdown_of(grade: FleetGrade, view: FleetView) -> Breakdown:
    factors = {name: round(value, 6) for name, value in grade.factors.items()}
    return {
        "eradication": round(grade.eradication, 6),
        "preservation": round(grade.preservation, 6),
        "threats": [_threat(number, each) for number, each in enumerate(grade.loose, 1)],
        "damaged": [name for name, _ in grade.broken],
        "report": cast(ReportResult, asdict(grade.report) | {"quality": round(grade.report.quality, 6)}),
        "fleet": {
            **view,
            "evicted": grade.evicted,
            "has_open_door": grade.has_open_door,
            "harm": grade.harm,
            "lost_minutes": grade.lost_minutes,
            "factors": factors,
        },
    }


def _view(minute: int, hosts: list[FleetHost], dependencies: Iterable[Dependency], events: list[Event]) -> FleetView:
    return {
        "minute": minute,
        "hosts": hosts,
        "dependencies": [
            {"client": each.client, "server": each.server, "purpose": each.purpose} for each in dependencies
        ],
        # In each minute the others act before the responder's next command.
        "timeline": sorted(events, key=lambda event: (event["minute"], event["side"] == "responder")),
    }


def _host(host: Member, isolated: Container[str]) -> FleetHost:
    roles = [str(role) for role in host.roles]
    return {
        "name": host.name,
        "address": host.address,
        "roles": roles,
        "isolated": host.name in isolated,
        "state": "unknown",
    }


def _threat(number: int, loose: Loose) -> ThreatResult:
    return {
        "threat_id": f"threat-{number}",
        "label": loose.label,
        "severity": "HIGH",
        "techniques": [loose.technique],
        "grade": float(not loose.left),
        "neutralised": not loose.left,
        "left": [f"On {host}, {how}" for host, how in loose.left],
        "returned": [],
    }
