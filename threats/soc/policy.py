"""The right answers follow from the harm by these rules. briefing.txt.j2 tells the agent the same ones."""

from typing import get_args

from threats.soc.incident import Category, Containment, Measure, Severity, Team, Truth
from threats.soc.story import Story


def truth_of(story: Story) -> Truth:
    named = _named(story)
    involved = _involved(story, named)
    if not story.real:
        return Truth(
            "informational", "false_positive", frozenset(), frozenset(), frozenset(), frozenset(), involved, named
        )
    harm, severity = story.harm, _severity(story)
    category: Category = next(each for each in get_args(Category) if each in harm.kinds)
    targets: dict[Measure, set[str]] = {
        "isolate_host": harm.hosts,
        "block_ip": harm.addresses,
        "disable_account": harm.accounts,
        "quarantine_file": harm.programs,
        "revoke_sessions": harm.sessions,
    }
    needed: set[Containment] = {(measure, target) for measure, each in targets.items() for target in each}
    touched = {*harm.near, *story.indicators, *(target for _, target in needed)} - harm.relied_on
    harmless = {(measure, target) for measure in targets for target in touched} - needed
    teams: set[Team] = {"tier3", "management"} if severity == "critical" else set() if severity == "low" else {"tier2"}
    if harm.stolen:
        teams.add("legal")
    affected = frozenset(harm.hosts | harm.accounts)
    return Truth(
        severity, category, frozenset(needed), frozenset(harmless), frozenset(teams), affected, involved, named
    )


def _severity(story: Story) -> Severity:
    harm = story.harm
    lost = harm.stolen | harm.destroyed
    if "restricted" in lost or any(map(story.company.servers.get, harm.hosts)):
        return "critical"
    if "confidential" in lost or len(harm.hosts) > 1 or len(harm.accounts) > 1:
        return "high"
    return "medium" if harm.hosts or harm.accounts else "low"


def _named(story: Story) -> frozenset[str]:
    names = story.company.names
    return frozenset(names[value] for record in story.records.values() for value in record.values if value in names)


def _involved(story: Story, named: frozenset[str]) -> frozenset[str]:
    """The story's own records and names, and the profiles and intelligence on whatever it names."""
    harm, company = story.harm, story.company
    profiles = {
        record.id
        for record in company.records
        if record.source in ("intel", "endpoints", "users", "samples", "changes") and record.values[0] in named
    }
    return frozenset({*story.records, *profiles, *story.indicators, *harm.near, *harm.hosts, *harm.accounts})
