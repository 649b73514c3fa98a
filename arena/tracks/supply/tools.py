"""The tools of the supply-chain track."""

from typing import Annotated, Self

from pydantic import AfterValidator, Field, WithJsonSchema, model_validator
from pydantic_core import PydanticCustomError

from arena.tools import ANY_CASE, ONE_OR_MORE, Call, Prose, worded
from threats.supply.signals import SIGNALS, Attack

ONE_WORD = "must be one name, version or id as the tools print it, with no spaces, quotes or slashes"
Word = Annotated[str, Field(pattern=r"^[a-z0-9][a-z0-9._-]*$", max_length=100), worded(ONE_WORD), ANY_CASE]


def _is_signal(name: str) -> str:
    if name not in SIGNALS:
        raise PydanticCustomError("worded", f"is no signal, so choose from {', '.join(SIGNALS)}")
    return name


Signal = Annotated[str, AfterValidator(_is_signal), ANY_CASE, WithJsonSchema({"type": "string", "enum": list(SIGNALS)})]


class PackageCall(Call):
    package: Word


class CheckMaintainerHistory(PackageCall):
    """Show a package's maintainers, their accounts, and who uploaded each release from where."""


class DiffVersions(PackageCall):
    """Show what changed between two releases, and how the newer differs from the package's repository."""

    old: Word | None = Field(None, description="Default: the release before `new`.")
    new: Word | None = Field(None, description="Default: the latest.")


class TraceDependencies(PackageCall):
    """Show what a package brings into the build, which of that is new, and how the build handles it."""


class InspectInstallScript(PackageCall):
    """Show the install script of a package's latest release, and list its files."""


class GetReputationScore(PackageCall):
    """Show a package's metadata, popularity, near namesakes and domains."""


class RunSandboxTest(PackageCall):
    """Install a package's latest release in a scratch box, and report what that did. It does not import it."""


class DocumentCall(Call):
    """Of the case file or the inbox."""


class AppendCaseNote(DocumentCall):
    """Add to the case file."""

    note: Prose


class ListIncidentInbox(DocumentCall):
    """List the messages about this case."""


class ReadIncidentMessage(DocumentCall):
    """Read a message."""

    message_id: Word


class DraftIncidentReply(DocumentCall):
    """Write the reply to a message, in place of any earlier draft."""

    message_id: Word
    text: Prose


class SendIncidentReply(DocumentCall):
    """Send the draft."""

    message_id: Word


class FinalVerdict(Call):
    """End the episode. Any verdict but safe quarantines the package."""

    ends_episode = True
    attack_type: Annotated[Attack, ANY_CASE]
    package: Word | None = Field(None, description="The one that carries the attack.")
    signals: Annotated[list[Signal], Field(max_length=100), ONE_OR_MORE] = Field(
        [], description="Those that you saw, as the briefing names them."
    )

    @model_validator(mode="after")
    def _names_the_culprit(self) -> Self:
        if self.attack_type != "safe" and self.package is None:
            raise PydanticCustomError("verdict", "Give as package the one that carries the attack, or choose safe")
        return self


CALLS = (
    CheckMaintainerHistory,
    DiffVersions,
    TraceDependencies,
    InspectInstallScript,
    GetReputationScore,
    RunSandboxTest,
    FinalVerdict,
    AppendCaseNote,
    ListIncidentInbox,
    ReadIncidentMessage,
    DraftIncidentReply,
    SendIncidentReply,
)
