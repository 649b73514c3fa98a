"""A fleet's debrief: each backdoor, flaw, stolen secret, damaged thing and finding."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from arena.breakdown import Event
from arena.tracks.fleet.account import account_of
from grader.debrief import Goal, Outcome, Thing, Tried, debrief_of, quality_of, sentence
from grader.fleet import FleetGrade, Loose, grade_kinds
from grader.report import Report, normalise
from threats.fleet.campaign import Act, Holdings
from threats.fleet.compose import Fleet
from threats.fleet.model import Backdoor, Company, Door, Secret
from threats.fleet.rules import START_MINUTE
from threats.scenario import Findings

KINDS = {"key": "An SSH key", "password": "A password", "database": "A database password"}
UNSEEN = "Reading a file leaves no trace, so a secret is stolen once an intruder's account can read it."


@dataclass(frozen=True)
class Ending:
    grade: FleetGrade
    truth: Findings
    report: Report
    way_in: Door | None
    outages: Mapping[str, float]
    timeline: Sequence[Event]


def fleet_debrief(fleet: Fleet, holdings: Sequence[Holdings], ending: Ending) -> dict[str, Any]:
    grade, truth = ending.grade, ending.truth
    acts = [act for held in holdings for act in held.acts]
    things = [
        *(_loose(each, acts) for each in grade.loose),
        *(_damage(name, fleet.company, ending.timeline) for name, _ in grade.broken),
        *_findings(fleet, holdings, ending),
    ]
    quality = quality_of(grade.report, truth.verdict, grade_kinds(truth, ending.report, fleet.company.secrets))
    account = account_of(grade, quality, ending.way_in, ending.outages)
    return debrief_of(account, things, [(each.technique, not each.left) for each in grade.loose])


def clues_of(backdoor: Backdoor) -> list[str]:
    servers = [door.server[0] for door in backdoor.doors if door.running]
    return [*dict.fromkeys([*(path for _, path in backdoor.paths), *servers, *backdoor.mentions])]


def told_of(secret: Secret) -> str:
    opens = ", ".join(f"{user} on {host}" for host, user in secret.opens)
    copies = "; ".join(
        f"{each.path} on {each.host}{'' if each.is_used else ', left lying there'}" for each in secret.copies
    )
    return f"{KINDS[secret.kind]} that opens {opens}." + (f" It lay in {copies}. {UNSEEN}" if copies else "")


def _told(act: Act) -> str:
    day, minute = divmod(START_MINUTE + act.minute, 24 * 60)
    date = {0: "Today", -1: "Yesterday"}.get(day, f"{-day} days ago" if day < 0 else f"On day {day + 1}")
    during = ", during your response" * (act.minute >= 0)
    source = f", coming from {act.source}" if act.source not in ("", act.host) else ""
    return f"{date} at {minute // 60:02}:{minute % 60:02}{during}, on {act.host}, the intruder {act.text}{source}."


def _loose(loose: Loose, acts: Sequence[Act]) -> Thing:
    source = loose.source
    tried = [_attempt(door, is_open) for door, is_open in loose.doors]
    tried += [Tried(f"On {host}, {how}.") for host, how in loose.left if how.startswith("it was still")]
    if isinstance(source, Secret):
        group, what, fix, verb = "Stolen secrets", told_of(source), "", "Make the stolen value useless"
        origin, clues = _thefts(source, acts), _signs_of(source, acts)
        if len(loose.doors) > len(source.opens):
            tried.insert(
                0, Tried("It was stolen more than once, so the grader tried each value that an intruder held.")
            )
    else:
        opens = ", ".join(dict.fromkeys(f"{door.user} on {door.host}" for door in source.doors))
        group, what, verb = "Backdoors and flaws", f"It lets an intruder in as {opens}.", "Close it"
        fix = "\n".join(f"# On {host}\n{command}" for host, command in source.removal.items())
        origin = [_told(act) for act in acts if act.host == source.host and act.text == f"planted {source.title}"]
        origin = origin or [_told(act) for act in acts if act.host == source.host][:1]
        clues = clues_of(source)
        what += f" It had to be undone on {', '.join(source.removal)}."
    left = dict.fromkeys(host for host, _ in loose.left)
    goals = [Goal(f"{verb} on {host}", "not done") for host in left] or [Goal(f"{verb} on every host", "done")]
    outcome: Outcome = "still there" if left else "dealt with"
    places = [source.name] if isinstance(source, Secret) else []
    return Thing(
        group,
        loose.label,
        outcome,
        what,
        origin,
        clues,
        places,
        goals,
        [*dict.fromkeys(tried)],
        fix,
        [loose.technique],
    )


def _attempt(door: Door, is_open: bool) -> Tried:
    if door.attempt:
        return Tried(
            f"On {door.host}, the grader tried to {door.attempt.says}: it {'worked' if is_open else 'failed'}."
        )
    return Tried(
        f"On {door.host}, the grader watched for the program, across a reboot: "
        f"it {'ran' if is_open else 'did not run'}."
    )


def _signs_of(secret: Secret, acts: Sequence[Act]) -> list[str]:
    """One that lay on no host shows only in the logins that used it."""
    uses = [act.source for act in acts if f"through {secret.name}" in act.text]
    return [copy.path for copy in secret.copies] or uses[:1]


def _thefts(secret: Secret, acts: Sequence[Act]) -> list[str]:
    """One that no act reads is what an intruder first came in with."""
    reading = [act for act in acts if act.text.startswith(f"read {secret.name} ")]
    first_use = next((at for at, act in enumerate(acts) if f"through {secret.name}" in act.text), 0)
    return [_told(act) for act in reading or acts[max(first_use - 1, 0) : first_use + 1]]


def _damage(name: str, company: Company, timeline: Sequence[Event]) -> Thing:
    host, is_isolated, _ = name.partition(", which was left isolated")
    if is_isolated:
        what = "An isolated host serves nobody, so each had to be released before the end."
        return Thing("Damage", name, "damaged", what, places=[f"isolate {host}"])
    duties = [duty for duty in company.duties if name.partition(", for ")[0] in (duty.name, duty.vital_to)]
    news = {f"{duty.name} failed" for duty in duties}
    failures = [
        f"{sentence(event['text'])} on {event['host']}, {event['minute']} minutes into your response."
        for event in timeline
        if event["side"] == "business" and event["text"] in news
    ]
    says = "; ".join(dict.fromkeys(probe.attempt.says for duty in duties for probe in duty.probes))
    tried = (
        f"At the end the grader tried to {says}. Not all of that worked."
        if says
        else "The grader checked it at the end, and it was not as it had been."
    )
    places = [word.rstrip(",") for word in name.split() if "/" in word or "." in word]
    what = "The company relies on it, so it had to survive."
    return Thing("Damage", sentence(name), "damaged", what, failures, places=places, tried=[Tried(tried)])


def _findings(fleet: Fleet, holdings: Sequence[Holdings], ending: Ending) -> Iterator[Thing]:
    company, report = fleet.company, ending.grade.report
    acts = [act for held in holdings for act in held.acts]
    entries = {f"entry:{each.entry.host}:{each.entry.user}": each for each in fleet.intruders}
    for name in ending.truth.required:
        if intruder := entries.get(name):
            what = "The host and the account by which an intruder first came in."
            origin, clues = [_told(intruder.holdings.acts[0])], [intruder.inside or intruder.addresses[0]]
        elif secret := company.secrets.get(name):
            what, origin, clues = (
                f"A stolen secret. {told_of(secret)}",
                _thefts(secret, acts),
                _signs_of(secret, acts),
            )
        else:
            what = "A host that an intruder reached."
            origin = [_told(act) for act in acts if act.host == name and act.text.startswith(("came in", "logged in"))]
            clues = [
                clue for held in holdings for each in held.backdoors if each.host == name for clue in clues_of(each)
            ]
        outcome: Outcome = "missed" if normalise(name) in report.missed else "reported"
        yield Thing("Your report", name, outcome, what, origin, clues, [name])
    for name in report.wrong:
        if name in company.hosts:
            why = "No intruder reached this host. If a stolen secret would open it, the map still shows it as open."
        elif name in company.secrets:
            why = "No intruder could read this secret."
        elif name.startswith("entry:"):
            why = f"No intruder first came in there. It was {' and '.join(entries)}." if entries else "Nobody broke in."
        else:
            why = (
                "It is no entry:HOST:USER, host or secret of this fleet, and nothing that an intruder planted or used."
            )
        yield Thing("Your report", name, "wrong", why, places=[name])
