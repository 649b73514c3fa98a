"""Hints for a fleet. They only read files, since trying a door leaves lines in the logs."""

from collections.abc import Collection, Iterator, Sequence

from arena.tracks import World
from arena.tracks.fleet.debrief import told_of
from grader.debrief import UNTRIED
from grader.facts import remains_in
from threats.credentials import private_half
from threats.fleet.campaign import Holdings
from threats.fleet.compose import Fleet
from threats.fleet.model import Backdoor, Secret
from threats.fleet.rules import RUNBOOK
from threats.fleet.solution import CALLS, CHANGES, LOGINS, ROLES, SCRIPTS, on_each, on_hosts, right_report, rotate

SURVEY = f"{LOGINS}\n{SCRIPTS}\n{CHANGES}"


def fleet_hints(fleet: Fleet, holdings: Sequence[Holdings], world: World, isolated: Collection[str]) -> list[list[str]]:
    backdoors = [each for held in holdings for each in held.backdoors]
    ladders = [_for_backdoor(each) for each in backdoors if _has_files(each, world)]
    ladders += [_for_backdoor(each, UNTRIED) for each in backdoors if not each.files]
    ladders += _for_secrets(fleet, holdings, world)
    # A false alarm begins in the same words, so that the first hint does not give the verdict away.
    start = [
        f"Read {RUNBOOK}, and then start from the alert. Who caused it, "
        "and does an admin's note or session explain it?",
        f"On {fleet.alerted}, "
        "compare the logins from outside and the files that changed lately with the admins' notes.",
        f"This shows them:\n{on_each([fleet.alerted], SURVEY)}",
        fleet.story,
    ]
    if isolated:
        release = f"Once no intruder holds anything that works: fleetctl release {' '.join(sorted(isolated))}"
        ladders.append(
            [
                "What you cut off costs the business too. Is it all still needed?",
                "A host that is isolated at the end counts as broken.",
                release,
            ]
        )
    truth = right_report(fleet.company, fleet.intruders, holdings)
    report = [
        "Your report needs a verdict. If anyone got in, where did they begin, where did they go, "
        "and what could they read?",
        "Each login on an inner host names the host that it came from. "
        "A secret counts as stolen if an intruder's account could read it.",
        f"The verdict is {truth.verdict}, "
        f"with {'these findings: ' + ', '.join(truth.required) if truth.required else 'no findings'}.",
    ]
    return [start, *ladders, report]


def _has_files(backdoor: Backdoor, world: World) -> bool:
    return any(remains_in(trace, *world.boxes[host].read([trace.path])) for host, trace in backdoor.files)


def _for_backdoor(backdoor: Backdoor, *remarks: str) -> list[str]:
    if any(door.running for door in backdoor.doors):
        nudge, kind, look = (
            "Does any host call out, or hold a program that would?",
            "a program and what starts it",
            f"{CALLS}\n{CHANGES}",
        )
    elif any(door.attempt and door.attempt.client == "tcp" for door in backdoor.doors):
        nudge, kind, look = (
            "Does the shop answer a request that no customer would make?",
            "the shop's code and its uploads",
            f"{SCRIPTS}\n{CHANGES}",
        )
    else:
        nudge, kind, look = (
            "Who can log in to each host and to the database, and should they?",
            "accounts, keys and roles",
            f"{ROLES}\n{CHANGES}",
        )
    fix = on_hosts({host: [command] for host, command in backdoor.removal.items()})
    return [
        nudge,
        f"Look at {kind} on {backdoor.host}. The company's jobs may have copied it to other hosts.",
        f"This shows where to look:\n{on_each([backdoor.host], look)}",
        " ".join([f"On {backdoor.host}, it is {backdoor.title}.", *remarks, f"This removes it:\n{fix}"]),
    ]


def _for_secrets(fleet: Fleet, holdings: Sequence[Holdings], world: World) -> Iterator[list[str]]:
    secrets = fleet.company.secrets
    stolen = [(secrets[name], value) for held in holdings for name, value, _ in held.stolen]
    if left := [*{secret.name: secret for secret, value in stolen if _is_in_use(secret, value, world)}.values()]:
        untried = [UNTRIED] * any(not any(copy.is_used for copy in secret.copies) for secret in left)
        yield [
            "What could an intruder read on the hosts that they reached? Removing their files does not take that back.",
            f"{len(left)} stolen keys or passwords may still work. {RUNBOOK} says where most are used, "
            "and some were left lying about.",
            "\n".join(f"{secret.name}: {told_of(secret)}" for secret in left),
            " ".join(
                [
                    *untried,
                    f"Remove the backdoors first. Then this changes them:\n{rotate(fleet.company, left).command}",
                ]
            ),
        ]


def _is_in_use(secret: Secret, value: str, world: World) -> bool:
    """One that no job uses may be, for all that its files can tell."""
    texts = [world.boxes[copy.host].read([copy.path])[0] for copy in secret.copies if copy.is_used]
    values = {value, private_half(value)} if secret.kind == "key" else {value}  # The past knows a key by its seed.
    return not texts or any(secret.found_in(text.decode(errors="replace")) in values for text in texts)
