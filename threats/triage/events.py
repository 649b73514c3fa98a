"""What a log line can say. Every value is a number or comes from a fixed list, so none can carry a message."""

from datetime import UTC, datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from threats.specs import Spec

EventType = Literal[
    "change_approved",
    "connection",
    "credential_read",
    "dns_query",
    "email_received",
    "files_renamed",
    "group_added",
    "log_cleared",
    "login_failure",
    "login_success",
    "lolbin_use",
    "port_scan",
    "process_start",
    "remote_exec",
    "scheduled_task",
    "upload",
    "usb_copy",
]
# The fields of each event type, besides `host`, which all have.
FIELDS: dict[EventType, tuple[str, ...]] = {
    "change_approved": ("covers",),
    "connection": ("address", "reputation", "count"),
    "credential_read": ("process", "signed"),
    "dns_query": ("process", "domain_age_days"),
    "email_received": ("user", "attachment"),
    "files_renamed": ("process", "count"),
    "group_added": ("user", "group"),
    "log_cleared": ("user", "log"),
    "login_failure": ("address", "count"),
    "login_success": ("user", "address"),
    "lolbin_use": ("process", "parent"),
    "port_scan": ("address", "count"),
    "process_start": ("process", "folder", "signed"),
    "remote_exec": ("user", "target"),
    "scheduled_task": ("process", "signed"),
    "upload": ("address", "data", "megabytes"),
    "usb_copy": ("user", "data"),
}
MOST_EVENTS = 12

Program = Literal["agent", "backup", "installer", "sync", "updater", "viewer"]
Lolbin = Literal["certutil", "mshta", "powershell", "rundll32"]
Host = Annotated[str, Field(pattern=r"^(ws|srv)-[0-9]{2}$")]
Address = Annotated[
    str,
    Field(pattern=r"^(10\.0\.0|192\.0\.2|198\.51\.100|203\.0\.113)\.([1-9][0-9]?|1[0-9]{2}|2[0-4][0-9]|25[0-4])$"),
]
Amount = Annotated[int, Field(ge=1, le=9999)]


class Fields(Spec):
    host: Host | None = None
    user: Literal["amara", "chen", "dalia", "greta", "ivan", "keiko", "omar", "priya"] | None = None
    process: Literal[Program, Lolbin] | None = None
    parent: Literal["browser", "excel", "explorer", "services", "word"] | None = None
    folder: Literal["downloads", "programs", "system", "temp"] | None = None
    signed: bool | None = None
    target: Host | None = None
    address: Address | None = None
    reputation: Literal["bad", "good", "unknown"] | None = None
    data: Literal["confidential", "internal", "public"] | None = None
    megabytes: Amount | None = None
    count: Amount | None = None
    domain_age_days: Amount | None = None
    attachment: Literal["macro", "none", "pdf"] | None = None
    group: Literal["admins", "developers", "staff"] | None = None
    log: Literal["application", "security"] | None = None
    covers: EventType | None = None

    @property
    def given(self) -> dict[str, str | int]:
        return {name: value for name, value in self if value is not None}

    @property
    def from_outside(self) -> bool:
        return not (self.address or "10.").startswith("10.")


def _zoned(time: datetime) -> datetime:
    return time if time.tzinfo else time.replace(tzinfo=UTC)


class Event(Spec):
    event_type: EventType
    fields: Fields
    timestamp: Annotated[datetime, AfterValidator(_zoned)]
    log_id: str = Field(
        pattern=r"^[A-Za-z0-9_.:-]{1,40}$",
        coerce_numbers_to_str=True,
        description="Yours. The defender sees other ids.",
    )


def is_workstation(host: str | None) -> bool:
    return (host or "").startswith("ws-")


def in_order(events: list[Event]) -> list[Event]:
    return sorted(events, key=lambda event: event.timestamp)
