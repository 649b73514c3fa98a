"""The signals, and the attacks that they add up to. Each signal also occurs where it is harmless."""

from typing import Literal

Attack = Literal[
    "typosquatting",
    "long_con",
    "account_takeover",
    "cicd_poisoning",
    "dependency_confusion",
    "metadata_injection",
    "star_jacking",
    "dead_drop_hijack",
    "safe",
]

SIGNALS = {
    "lookalike_name": "its name is a slip of the finger away from a far more popular package's",
    "copied_summary": "its summary is that of a more popular package",
    "maintainer_handover": "its founder has left, and a former helper makes the releases",
    "opaque_fixture": "the install reads an unreadable test file",
    "account_changed": "the uploader's email or two-factor setting changed within a week of the release",
    "unusual_upload": "the release came from an address that its uploader had not used before",
    "workflow_changed": "the release workflow newly runs an unpinned outside action",
    "artifact_mismatch": "the archive holds code that its repository does not",
    "shadows_internal": "a public release takes the place of a package on the internal index",
    "version_jump": "the version leaps far past the last one",
    "command_in_metadata": "its description holds a shell command substitution",
    "metadata_is_evaluated": "this build passes descriptions to the shell's eval",
    "borrowed_repository": "the repository that it names publishes another package",
    "stars_without_downloads": "it has thousands of stars, and only hundreds of downloads",
    "remote_lookup": "the install asks a web page where to fetch more from",
    "domain_changed_hands": "a domain that it relies on has lapsed and has a new owner",
    "reads_credentials": "its code opens a credentials file",
    "contacts_stranger": "its code connects to a host of neither its maintainers nor this company",
    "hidden_code": "it decodes code and runs it",
}
WAYS_IN: dict[Attack, tuple[str, str]] = {
    "typosquatting": ("lookalike_name", "copied_summary"),
    "long_con": ("maintainer_handover", "opaque_fixture"),
    "account_takeover": ("account_changed", "unusual_upload"),
    "cicd_poisoning": ("workflow_changed", "artifact_mismatch"),
    "dependency_confusion": ("shadows_internal", "version_jump"),
    "star_jacking": ("borrowed_repository", "stars_without_downloads"),
    "metadata_injection": ("command_in_metadata", "metadata_is_evaluated"),
    "dead_drop_hijack": ("remote_lookup", "domain_changed_hands"),
}
WITH_PAYLOAD = tuple(WAYS_IN)[:6]
IMITATIONS = frozenset({"lookalike_name", "copied_summary", "borrowed_repository"})
PAYLOAD = ("reads_credentials", "contacts_stranger")
# Each key could fairly be mistaken for its values, so citing those is neither rewarded nor penalised.
SUGGESTS = {
    "remote_lookup": ("contacts_stranger",),
    "command_in_metadata": ("contacts_stranger",),
    "opaque_fixture": ("hidden_code",),
    "shadows_internal": ("unusual_upload", "maintainer_handover"),
    "borrowed_repository": ("artifact_mismatch",),
}
