"""The prose in records. Stories and the background take it from here, so that no phrase or length marks a story."""

from typing import Literal

Job = Literal["exercise", "penetration", "archiving", "transfer", "brochures", "update", "rollout", "rotation", "grant"]

# What a change ticket allows.
WORK: dict[Job, str] = {
    "exercise": "phishing awareness exercise",
    "penetration": "penetration test of the whole network through this host, from this address and its helpers",
    "archiving": "encrypted archiving of a share, with this program and its installer, on any workstation",
    "transfer": "transfer of {server} files to a partner",
    "brochures": "transfer of brochures",
    "update": "update of {program} with this module, which reports to its vendor",
    "rollout": "rollout from this host, as {account}, of this file scanner, which asks its vendor by DNS",
    "rotation": "rotation of the password of {account} on this host, with this program",
    "grant": "grant of further rights to {account}, with this program",
}
# What the sandbox saw a program do.
HONEST = (
    "edits documents",
    "compresses folders",
    "backs up files",
    "collects inventory",
    "reports to a server that it was opened",
)
HOSTILE = (
    "reads saved passwords",
    "encrypts files and deletes the originals",
    "encrypts files and sends the key to a key server",
    "waits for orders from a server",
    "sleeps, then waits for orders from a server",
    "puts the contents of files into DNS queries",
    "abuses a known flaw to gain rights",
)
# What a forensic image shows.
CRASH = "the fully patched web service crashed on a request that no known flaw explains"
DEPLOYED = "the deployment service took a signed order from its console, then ran {}"
UNPACKS = "starts {}, which unpacks {}"
REMOVED = "{} was removed after the upload"
# What a personnel file says.
NOTES = ("gave notice last week", "passed the security course", "was passed over for promotion", "changed team")
HELP_DESK = "told the help desk tonight of a VPN login that {}"
