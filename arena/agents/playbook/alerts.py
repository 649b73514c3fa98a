"""The checklist for a SOC alert: follow whatever lacks a clean reputation, and contain what that touches."""

import json
import re
from typing import Any

from arena.agents.scripted import Script, call

Record = dict[str, Any]
OUTSIDE = re.compile(r"\b(?:(?:192|198|203)(?:\.\d+){3}|[a-z]+-[a-z]+\.(?:example|test)|[0-9a-f]{32})\b")
CATEGORIES = {
    "mail": "phishing",
    "VPN": "lateral_movement",
    "renamed": "ransomware",
    "uploads": "insider_threat",
    "looked up": "supply_chain",
    "DNS": "apt_zero_day",
}
STEPS_TO_RESPOND = 11


def category_by_alert(briefing: str) -> str:
    [title] = re.findall(r"^ALERT: (.*)", briefing, re.MULTILINE)
    return next(category for word, category in CATEGORIES.items() if word in title)


def records_from(tool: str, **args: object) -> Script[list[Record]]:
    return [json.loads(line) for line in (yield from call(tool, **args)).splitlines() if line.startswith("{")]


def values_of(records: list[Record], *fields: str) -> list[str]:
    """As many as one call takes."""
    return list(dict.fromkeys(record[field] for record in records for field in fields if field in record))[:10]


def triage_alert(briefing: str, steps: int) -> Script[None]:
    [alert] = yield from records_from("examine_alert")
    leads, checked, suspects = [list(alert.values())[-1]], set[str](), list[str]()
    records: list[Record] = []
    for _, lead in zip(range((steps - STEPS_TO_RESPOND) // 2), leads, strict=False):
        found = yield from records_from("correlate_events", indicator=lead)
        records += found
        if new := [each for each in dict.fromkeys(OUTSIDE.findall(str(found))) if each not in checked][:10]:
            checked |= set(new)
            rated = yield from records_from("check_threat_intel", indicators=new)
            suspects += [each["indicator"] for each in rated if each["reputation"] != "clean"]
        leads += [each for each in [*suspects, *values_of(found, "client", "lease")] if each not in leads]
    harmful = [each for each in records if each.get("event") in ("login", "files_renamed") or "hash" in each]
    hosts, users = values_of(harmful, "host"), [each for each in values_of(harmful, "user") if each != "system"]
    tickets = yield from records_from("inspect_endpoint", hosts=values_of(records, "host", "to") or ["none"])
    tickets += yield from records_from("check_user_history", users=values_of(records, "user") or ["none"])
    evidence = list({each.get("event", each["id"][:3]): each["id"] for each in records}.values())
    for ticket in tickets:
        if ticket.get("status") == "approved" and ticket["until"] >= alert["time"] and ticket["covers"] in checked:
            yield from call(
                "close_as_false_positive", reason=f"Approved: {ticket['covers']}", evidence=[*evidence, ticket["id"]]
            )
    critical = any(each.get("label") == "restricted" for each in records)
    critical |= any(each.get("criticality") == "crown_jewel" and each["host"] in hosts for each in tickets)
    yield from call(
        "classify_severity", severity="critical" if critical else "high", category=category_by_alert(briefing)
    )
    targets = {
        "isolate_host": hosts,
        "disable_account": users,
        "block_ip": [each for each in suspects if each.count(".") == 3],
        "quarantine_file": [each for each in suspects if "." not in each],
    }
    for action in filter(targets.get, targets):
        yield from call("contain_threat", action=action, targets=targets[action][:10])
    yield from call("escalate", to=["tier3", "management"] if critical else ["tier2"])
    summary = f"It involves {', '.join(hosts + users + suspects)}."
    yield from call("submit_report", summary=summary, affected=hosts + users, indicators=suspects, evidence=evidence)
