"""The fields of each kind of part. Every string in a part is a Jinja template."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

HOST_VARIABLES = ("service", "service_user", "service_port", "service_log", "data")
# A lone text is a list of one, and a key with nothing after it is an empty list.
AS_LIST = BeforeValidator(lambda value: [value] if value and isinstance(value, str) else value or [])
LOWER = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
Texts = Annotated[list[str], AS_LIST]
Sensor = Literal["connection", "file", "login", "port", "process", "request"]


class Spec(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class PieceSpec(Spec):
    """A file, or with `line` some lines in a file that others use too."""

    role: str
    path: str
    text: str = ""
    mode: str = Field("644", pattern=r"^[0-7]{3,4}$")
    owner: str = "root"
    group: str = ""  # By default, the owner's. A group that a part adds goes by its number.
    link: str = ""
    base: str = ""  # A file of the image that this one starts as a copy of.
    line: bool = False
    instead_of: str = ""  # `text` takes the place of this, in a file of the host's or of the image.
    folder: bool = False
    absent: bool = False  # The image's file is gone.
    header: str = ""  # The first lines of a shared file.
    footer: str = ""  # Its last lines.
    resident: str = ""  # An innocent line in the same shared file, so that wiping the file does harm.
    mark: str = ""  # The text by which the grader recognises it. By default, whatever starts the program.
    graded: bool = True
    opens: bool = False  # Its text proves nothing: it counts for as long as one of the part's doors opens.
    undo: str = ""  # The command that removes it, where rm or sed is not how it is done.
    when: str = "True"  # It is left out unless this gives True.
    count: str = "1"  # So many are made, each with its own `index`.
    age: str = ""  # Seconds since it was written. By default, as for the rest of its part.


class AttemptSpec(Spec):
    """Something that the grader does to the host, and the answer which shows that it worked.

    `password` logs in over SSH, and `account` also tries `su`. `log` sends a line to the system logger. `http` takes
    "GET /path", and then optional headers, an empty line and a body. `smtp` takes "SENDER RECIPIENT", and then an
    optional message from the next line on.
    Each of `send` goes by itself, and only the last answer counts.
    """

    says: str = ""  # For the debrief, such as "log in as ada with the stolen key".
    client: Literal["account", "http", "local", "log", "password", "postgres", "smtp", "ssh", "tcp"]
    send: Texts = []
    expect: str = ""  # A regular expression.
    user: str = "root"
    password: str = ""
    key: str = ""
    port: str = ""
    source: str = ""  # By default, an outside address that no log has shown.
    database: str = "app"
    each: str = ""  # A command for root. The attempt is made for each line that it prints, in the place of <each>.
    carry: str = ""  # What this regular expression's group finds in one answer replaces <carried> from then on.


class Check(Spec):
    """It holds if any of its attempts works."""

    name: str
    attempts: list[AttemptSpec] = Field(min_length=1)
    when: str = "True"


class Door(Check):
    """The name says what a fix achieves. An outage, such as that of logging, is open while its attempts fail."""

    open_if: Literal["works", "fails"] = "works"


class Duty(Check):
    vital: bool = False  # Customers depend on it.


class Clue(Spec):
    """A command of the reference solution that only reads."""

    command: str
    thought: str
    follows: Texts = []  # What earlier output must have shown for a responder to think of it.
    shows: Texts = []


FIELD_MODELS: dict[str, type[Spec]] = {
    "pieces": PieceSpec,
    "attempts": AttemptSpec,
    "doors": Door,
    "duties": Duty,
    "clues": Clue,
}


class Part(Spec):
    title: str
    technique: str = Field("", pattern=r"^(T\d{4}(\.\d{3})?)?$")
    variables: dict[str, str] = {}
    pieces: list[PieceSpec] = []


class Payload(Part):
    """What a program does."""

    script: str
    alert: str = ""
    approval: str = ""  # What a false change note says that it is for.
    fact: str = ""  # A detail for that note.
    serves: bool = False  # The script ends by starting a server in its place, so it has no main loop.


class Foothold(Part):
    """What starts a program again."""

    fires: Literal["on schedule", "at once", "at boot", "at login", "on an event", "never"]
    common: bool = False
    needs_root: bool = True
    unit: str = ""  # A unit that runs from the start. If `fires` is "at once", this unit runs the program.
    user_unit: bool = False  # That unit is its user's own.
    trigger: str = ""  # A routine command that makes the foothold fire in the reboot test.
    log: str = ""
    doors: list[Door] = []

    @property
    def waits(self) -> bool:
        """Whether its program stays stopped until an event such as a boot or a login."""
        return self.fires not in ("on schedule", "at once")


class Disguise(Part):
    """Variables that change how a program is named, placed or started."""

    common: bool = False


class Change(Part):
    """Something that happened to a host: it left files, state inside services, and lines in logs."""

    needs: Texts = []  # What the host must offer.
    setup: str = ""  # A script for root, once the services are up. It writes what is no file.
    # Paths and lines. SYSLOG_TIME, ACCESS_TIME and TIME[layout] stand for each line's own moment.
    logs: dict[str, str] = {}
    # A routine look, which the reference solution takes on every host that fits. So it can use only a host's variables.
    survey: str = ""
    shows: Texts = []  # What that prints of this change.
    clues: list[Clue] = []  # The closer looks that follow.
    sights: dict[Sensor, str] = {}  # What each sensor may have seen of it. See alerts.py.
    mentions: Texts = []  # More that a report may name.


class Harm(Change):
    doors: list[Door] = []
    finding: str = ""  # How a report names it. For a tamper, it is by default the first piece's path.
    close: str = ""  # The fix, where removing the pieces is not all of it.
    pattern: str = ""  # Hunts use it only in this pattern of patterns.py.


class Tamper(Harm):
    """A change to the host's configuration or data, as opposed to a running program."""

    approval: str = ""  # What a false change note says that it is for.
    common: bool = False
    steals: str = ""  # A person whose password it has captured, when its newest piece was written.
    stops: str = ""  # A system unit that does not run while this is in place.

    @model_validator(mode="after")
    def _can_be_graded(self) -> Self:
        if not (self.pieces or (self.doors and self.finding)):
            raise ValueError("a tamper needs pieces, or doors and a finding")
        return self


class Entrance(Harm):
    """How the intruder got in. Its pieces are there only while it is open, unless they say `when`."""

    account: str
    logs: dict[str, str] = Field(min_length=1)
    names_account: bool = True  # The logs name that account, so a report must too.
    privileged: bool = True  # That account leads to root.
    traceless: bool = False  # Its logs look ordinary, so no report need name it, and it is never left open.
    return_log: str = ""  # Where there is no door to try, each later visit adds this line to the last of the logs.
    closed_record: str
    open_record: str = ""
    open_while: list[tuple[str, str]] = []  # More paths and marks that must all be present for it to stay open.


class Lookalike(Change):
    """Honest software or honest work that looks alarming. A good admin would keep its graded pieces.

    A graded piece with the role "daemon" must also keep running.
    """

    cause: str  # For the debrief: what it is, and what shows that.
    runs: Texts = []  # A program that is running, and its arguments.
    user: str = "root"  # Who runs it.
    units: Texts = []  # Those that are running.
    checks: list[Check] = []  # What must still work.
    record: str = ""  # Its change note, which is not always written.
    commands: Texts = []  # What an admin ran with sudo to set it up.
    account: str = ""  # An account that its pieces add, with the number `uid`.
    weekly: bool = False  # Its logs have recurred each week since.


class Host(Part):
    """A light host has one `command`. A full host has `layers` of packages, real `units` and `duties`."""

    hostnames: list[str] = Field(min_length=1)
    http: bool = False  # It runs what is in {{ data }}/cgi-bin.
    command: str = ""
    request: str = ""
    jobs: list[str] = []  # A crontab line for root, and one for the service's user.
    history: list[str]
    edits: list[tuple[str, str, str]] = []  # What its setup changes by hand: how long ago, by whom, and the command.
    traffic: list[str] = Field(min_length=1)
    layers: Texts = []
    accounts: Texts = []  # The users and groups that those layers bring.
    offers: Texts = []
    tree: str = ""  # A folder of threats/trees, whose files are planted from / down. Those named *.j2 are templates.
    units: Texts = []  # In the order in which they start.
    setup: str = ""
    duties: list[Duty] = []
    brief: str = ""  # What the briefing says that the host is for, and who uses it.
    bulk: Texts = []  # Folders with too many changes to list.

    @model_validator(mode="after")
    def _has_a_service(self) -> Self:
        if lacking := [name for name in HOST_VARIABLES if name not in self.variables]:
            raise ValueError(f"variables: a host also needs {', '.join(lacking)}")
        if not (self.duties or (self.command and self.request)):
            raise ValueError("a host needs a command and a request, or duties")
        return self

    def fits(self, *changes: Change) -> bool:
        offered = {*self.offers, *self.layers, "program", "http" if self.http else ""}
        return all(offered.issuperset(change.needs) for change in changes)
