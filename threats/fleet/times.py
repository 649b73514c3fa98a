"""Why a fleet's file times tell little: hosts were lately copied to new disks, and careful intruders set dates back."""

from collections.abc import Container, Iterable
from dataclasses import replace

from threats.fleet.campaign import Intruder
from threats.fleet.history import REMEMBERED_S
from threats.fleet.hosts import Draft
from threats.fleet.plan import TEMPERAMENTS
from threats.machine import DAY, HOUR, MINUTE, File, Machine
from threats.site import RECENT_S

MOVE_NOTE = "moved to new disks: reinstalled from the image, then rsync -a of everything that is ours"


def tell_move(draft: Draft) -> dict[str, int]:
    """How long ago each host was moved, if it was. The more hosts there are, the likelier it is."""
    draw, moves = draft.draw, {}
    age_s, ticket = draw.number(6 * HOUR, 22 * HOUR), draw.new_ticket()
    for name, site in draft.sites.items() if draw.chance(len(draft.sites) / 10) else ():
        if name not in draft.owners:
            moves[name] = (age_s := age_s - draw.number(5, 15) * MINUTE)
            site.record(age_s - MINUTE, MOVE_NOTE, ticket)
    return moves


def hide_lines(draft: Draft, intruders: Iterable[Intruder]) -> dict[str, set[str]]:
    """Returns the files of each host whose dates an intruder set back. A job's copies of them keep their own."""
    hidden: dict[str, set[str]] = {name: set() for name in draft.sites}
    careful = (each for each in intruders if TEMPERAMENTS[each.plan.temperament].hides_times)
    for backdoor in (backdoor for each in careful for backdoor in each.holdings.backdoors):
        for host, path in backdoor.paths:
            hidden[host] |= {path} if host == backdoor.host else set()
            shared = draft.sites[host].shared.get(path)
            if shared and any("ssh-ed25519 " in line for line in shared.lines):
                shared.lines.sort(key=lambda line: line.partition("ssh-ed25519 ")[2])
                shared.ages = dict.fromkeys(shared.ages, RECENT_S)
    return hidden


def with_true_times(machine: Machine, moved_s: int, hidden: Container[str]) -> Machine:
    """Copying a file keeps its date, but not its change time or its place among the inodes."""

    def dated(file: File) -> File:
        changed_s = file.backdated_s or file.age_s
        if file.path in hidden and file.age_s < REMEMBERED_S:
            file = replace(file, age_s=40 * DAY + file.age_s * 7919 % (360 * DAY), backdated_s=changed_s)
        is_copied = 0 < moved_s < changed_s and not (file.folder or file.absent or file.path.startswith("/var/log/"))
        return replace(file, backdated_s=moved_s) if is_copied else file

    def order(file: File) -> tuple[bool, int, str]:
        return not file.folder, 0 if file.folder else -(file.backdated_s or file.age_s), file.path

    return replace(machine, files=tuple(sorted(map(dated, machine.files), key=order)))
