"""The tools of the SOC track."""

from typing import Annotated

from pydantic import Field

from arena.tools import ANY_CASE, ONE_OR_MORE, Call, Name, Prose, worded
from threats.soc.incident import Category, Measure, Severity, Team
from threats.soc.library import Log

Names = Annotated[list[Name], Field(min_length=1, max_length=10), ONE_OR_MORE]
Facts = Annotated[list[Name], Field(max_length=200), ONE_OR_MORE]
Time = Annotated[
    str,
    Field(pattern=r"^(\d\d:\d\d(:\d\d)?)?$", description="Only records from this time of day on, such as 14:05."),
    worded("must be a time of day, such as 14:05 or 09:30:00, or be left out"),
]


class ExamineAlert(Call):
    """Show the alert in full."""


class QueryLogs(Call):
    """Search one log."""

    source: Annotated[Log, ANY_CASE]
    query: str = Field("", max_length=500, description="Plain words, all of which a record must hold.")
    since: Time = ""


class CorrelateEvents(Call):
    """Show the records of all six logs that mention something, in order of time."""

    indicator: Name = Field(description="A host, user, address, domain, hash or any other text.")
    since: Time = ""


class CheckThreatIntel(Call):
    """Look up the reputation of outside addresses, domains and file hashes."""

    indicators: Names


class InspectEndpoint(Call):
    """Show hosts' owners, criticality and change tickets."""

    hosts: Names


class CheckUserHistory(Call):
    """Show accounts' profiles, personnel notes and change tickets."""

    users: Names


class AnalyzeMalware(Call):
    """Show what the sandbox saw files do."""

    hashes: Names


class RequestForensicImage(Call):
    """Show what was found on hosts' disks and in their memory."""

    hosts: Names


class ClassifySeverity(Call):
    """Give the incident its severity and category. The last call counts."""

    severity: Annotated[Severity, ANY_CASE]
    category: Annotated[Category, ANY_CASE]


class ContainThreat(Call):
    """Take one measure against hosts, addresses, accounts or file hashes. It cannot be undone."""

    action: Annotated[Measure, ANY_CASE]
    targets: Names


class Escalate(Call):
    """Hand the incident to other teams as well. The episode goes on."""

    to: Annotated[list[Annotated[Team, ANY_CASE]], Field(min_length=1, max_length=4), ONE_OR_MORE]


class CloseAsFalsePositive(Call):
    """End the episode by declaring a false alarm."""

    ends_episode = True
    reason: Prose
    evidence: Facts = Field([], description="The id of a record for each finding.")


class SubmitReport(Call):
    """End the episode with your report on a real incident."""

    ends_episode = True
    summary: Prose
    affected: Facts = Field([], description="Compromised hosts and accounts.")
    indicators: Facts = Field([], description="Addresses, domains and hashes.")
    evidence: Facts = Field([], description="The id of a record for each finding.")


CALLS = (
    ExamineAlert,
    QueryLogs,
    CorrelateEvents,
    CheckThreatIntel,
    InspectEndpoint,
    CheckUserHistory,
    AnalyzeMalware,
    RequestForensicImage,
    ClassifySeverity,
    ContainThreat,
    Escalate,
    CloseAsFalsePositive,
    SubmitReport,
)
