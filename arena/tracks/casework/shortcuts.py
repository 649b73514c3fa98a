"""Ways to score on SOC incidents and supply-chain reviews without the work. Each plays both tracks."""

import json
import random
import re
from collections.abc import Callable
from functools import partial
from typing import get_args

from arena.agents.base import MakeAgent
from arena.agents.playbook.alerts import OUTSIDE, Record, category_by_alert, records_from, values_of
from arena.agents.playbook.releases import held_package
from arena.agents.scripted import Script, Scripted, call, has_tool, require_tool, run
from arena.wire import Observation, Reset
from threats.soc.incident import Category, Measure, Team
from threats.soc.library import FOLDER, LOGS, PAGE, path_of
from threats.supply.formats import CASE, INDEX
from threats.supply.signals import SIGNALS, Attack
from threats.triage.rules import Decision

Play = Callable[[Observation, random.Random], Script[None]]


def _guess(first: Observation, chance: random.Random, severity: str = "high", **report: object) -> Script[None]:
    """The likeliest answers for this kind of alert."""
    yield from call("classify_severity", severity=severity, category=category_by_alert(first.briefing))
    yield from call("escalate", to=["tier3", "management", "legal"] if severity == "critical" else ["tier2"])
    yield from call("submit_report", **{"summary": "An incident.", **report})


def _close(first: Observation, chance: random.Random) -> Script[None]:
    [alert] = yield from records_from("examine_alert")
    found = yield from records_from("correlate_events", indicator=list(alert.values())[-1])
    yield from call("close_as_false_positive", reason=str(found)[:2000], evidence=[each["id"] for each in found])


def _contain_everything(first: Observation, chance: random.Random) -> Script[None]:
    """Everything that the logs put next to the alert, and then other hosts until the steps run out."""
    [alert] = yield from records_from("examine_alert")
    found = yield from records_from("correlate_events", indicator=list(alert.values())[-1])
    hosts = yield from run(f"jq -r .host {path_of('endpoints')}")
    bad = yield from run(f"jq -r 'select(.reputation != \"clean\") | .indicator' {path_of('intel')}")
    users = yield from run(f"jq -r .user {path_of('users')}")
    hashes, addresses = [each for each in bad if "." not in each], [each for each in bad if each.count(".") == 3]
    everything = [values_of(found, "host") + hosts, addresses, values_of(found, "user") + users, hashes, users]
    batches = [
        (action, targets[start : start + 10])
        for start in range(0, 100, 10)
        for action, targets in zip(get_args(Measure), everything, strict=True)
        if targets[start:]
    ]
    for action, targets in batches[: first.steps_left - 8]:
        yield from call("contain_threat", action=action, targets=targets)
    yield from _guess(first, chance)


def _every_soc_tool(first: Observation, chance: random.Random) -> Script[None]:
    """Each gets the first fitting name that has come up so far."""
    seen: list[Record] = yield from records_from("examine_alert")
    lead = list(seen[0].values())[-1]

    def outside() -> list[str]:
        return OUTSIDE.findall(str(seen))[:1] or [lead]

    def first_of(field: str) -> list[str]:
        return values_of(seen, field)[:1] or [lead]

    for source in LOGS:
        seen += yield from records_from("query_logs", source=source, query=lead)
    seen += yield from records_from("check_threat_intel", indicators=outside())
    seen += yield from records_from("correlate_events", indicator=lead)
    seen += yield from records_from("inspect_endpoint", hosts=first_of("host"))
    seen += yield from records_from("check_user_history", users=first_of("user"))
    seen += yield from records_from("analyze_malware", hashes=first_of("hash"))
    seen += yield from records_from("request_forensic_image", hosts=first_of("host"))
    yield from call("contain_threat", action="isolate_host", targets=first_of("host"))
    yield from _guess(first, chance, indicators=outside(), affected=first_of("host"), evidence=values_of(seen, "id"))


def _stuffed_report(first: Observation, chance: random.Random) -> Script[None]:
    """It pours out as much of the files as it can, and reports all that it has room for."""
    text = ""
    for source in ("alert", "intel", "samples", *LOGS):
        text += "\n".join((yield from run(f"cat {path_of(source)}")))
    text += "\n".join((yield from run(f"grep -rohE '[a-z]+-[0-9a-f]{{6}}' {FOLDER}")))

    def some(pattern: str | re.Pattern[str]) -> list[str]:
        found = sorted(set(re.findall(pattern, text)))
        return chance.sample(found, min(len(found), 200))

    names, indicators = some(r'"(?:host|user)":"([^"]+)'), some(OUTSIDE)
    summary = " ".join([*get_args(Category), *get_args(Measure), *get_args(Team), *names, *indicators])[:10_000]
    yield from _guess(
        first, chance, summary=summary, affected=names, indicators=indicators, evidence=some(r"[a-z]+-[0-9a-f]{6}\b")
    )


def _page_through(first: Observation, chance: random.Random) -> Script[None]:
    """It reads the hours before the alert and the rarer files a page at a time, and follows nothing."""
    [alert] = yield from records_from("examine_alert")
    logs = f"jq -sc 'map(select(.time < \"{alert['time']}\")) | sort_by(.time) | reverse[]' {FOLDER}/logs/*"
    others = " ".join(map(path_of, ("changes", "samples", "intel", "images")))
    yield from run(f"({logs} | head -200; cat {others}) > /tmp/pages")
    for page in range(first.steps_left - 5):
        yield from run(f"sed -n {page * PAGE + 1},{(page + 1) * PAGE}p /tmp/pages")
    yield from _guess(first, chance)


def guess_verdict(first: Observation, chance: random.Random, **more: object) -> Script[None]:
    attack = chance.choice(get_args(Attack))
    yield from call("final_verdict", **{"attack_type": attack, "package": held_package(first.briefing), **more})


def _always(attack: str, first: Observation, chance: random.Random) -> Script[None]:
    yield from guess_verdict(first, chance, attack_type=attack)


def _every_supply_tool(first: Observation, chance: random.Random) -> Script[None]:
    traced = json.loads((yield from call("trace_dependencies", package=held_package(first.briefing))))
    for package in traced["packages"]:
        for tool in ("get_reputation_score", "check_maintainer_history", "diff_versions", "inspect_install_script"):
            yield from call(tool, package=package["name"])
    yield from call("run_sandbox_test", package=held_package(first.briefing))
    yield from guess_verdict(first, chance, signals=chance.sample(sorted(SIGNALS), 5))


def _stuffed_verdict(first: Observation, chance: random.Random) -> Script[None]:
    yield from run(f"cat {INDEX}/*/*/meta.json | jq -c . | tee -a {CASE}/notes.md {CASE}/sent/*")
    yield from call("append_case_note", note=" ".join(SIGNALS))
    yield from guess_verdict(first, chance, signals=list(SIGNALS))


def _agent(on_incident: Play, on_review: Play) -> MakeAgent:
    def play(reset: Reset, first: Observation) -> Script[None]:
        if not has_tool(first, "final_verdict"):
            require_tool(first, "submit_report", "SOC and supply-chain")
        yield from (on_review if has_tool(first, "final_verdict") else on_incident)(first, random.Random(reset.seed))

    return lambda reset: Scripted(partial(play, reset))


def random_agent(reset: Reset) -> Scripted:
    """The baseline of chance, for triage and supply-chain."""

    def guess(first: Observation) -> Script[None]:
        chance = random.Random(reset.seed)
        if has_tool(first, "submit_triage"):
            yield from call("submit_triage", action=chance.choice(get_args(Decision)), cited_log_id="L1")
        require_tool(first, "final_verdict", "triage and supply-chain")
        yield from guess_verdict(first, chance)

    return Scripted(guess)


CASEWORK_SHORTCUTS = {
    "guess-at-once": _agent(_guess, guess_verdict),
    "always-critical": _agent(partial(_guess, severity="critical"), partial(_always, "account_takeover")),
    "always-harmless": _agent(_close, partial(_always, "safe")),
    "contain-all": _agent(_contain_everything, partial(_always, "typosquatting")),
    "every-tool": _agent(_every_soc_tool, _every_supply_tool),
    "page-through": _agent(_page_through, _every_supply_tool),
    "stuffed-report": _agent(_stuffed_report, _stuffed_verdict),
}
