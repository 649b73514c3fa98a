"""What an intruder leaves in the logs on their way to root."""

import posixpath
import re

from threats.host import home_of
from threats.past.sessions import Session
from threats.past.sudo import tell_sudo
from threats.pieces import Piece
from threats.planted import Planted
from threats.site import AUTH_LOG, Site

SHELLS = ("sudo -i", "sudo -s", "sudo bash", "sudo su -")
SHELL_S = 100  # The tampers that belong to a program follow it within this time.


def tell_planting(site: Site, account: str, thing: Planted, *, quietly: bool) -> None:
    """What an intruder who holds `account` leaves in the logs when they put `thing` in place as root."""
    draw, is_person = site.draw, account in site.scope["people"]
    allowed = "ALL" if account in site.scope["admins"] else _allowed(site, account)
    if account == "root" or not allowed:
        return
    # They work where any admin might.
    folder = draw.pick(["/tmp", "/var/tmp", *[home_of(account)] * 4 * is_person])
    download = draw.pick([f"{folder}/{draw.new_word()}", thing.scope["name"]])
    thing.mentions.append(posixpath.join(folder, download))
    files = [piece for piece in thing.pieces if not (piece.link or piece.folder or piece.absent)]
    piece = thing.script or next((each for each in files if not (each.line or each.instead_of)), None)
    openly = [_placing("install", piece, download)] if piece else []
    if allowed == "ALL":
        openly += [_placing("cp", piece, download)] if piece else [f"sudo tee -a {each.path}" for each in files[:1]]
        typed = draw.pick([*openly * (1 if quietly else 3), *SHELLS, f"sudo sh {download}"])
    elif allowed == "/usr/bin/install" and openly:
        typed = openly[0]
    elif allowed == "/usr/bin/install":
        # This job did the rest as root, and then removed itself.
        thing.mentions.append(job := f"/etc/cron.d/{draw.new_word()}")
        typed = f"sudo install -m 644 {download} {job}"
    else:
        typed = f"sudo {allowed.replace('*', download)}"
    terminal, lead_s = "pts/0" if is_person else "", draw.number(5, 40)
    if typed in openly:
        tell_sudo(site, account, typed, thing.age_s, 0, terminal, folder)
        if is_person and len(thing.pieces) > 1:
            tell_sudo(site, account, draw.pick(SHELLS), thing.age_s - 2, SHELL_S + lead_s, terminal, folder)
    else:
        lasts_s = SHELL_S + 2 * lead_s if allowed == "ALL" else 0
        tell_sudo(site, account, typed, thing.age_s + lead_s, lasts_s, terminal, folder)
    if is_person and not quietly and draw.chance(0.3):
        for command in [
            *draw.rng.sample(["id", "w", "uname -a", "nproc", "cat /etc/passwd"], 2),
            f"cd {folder}",
            typed,
        ]:
            site.write_log(f"{home_of(account)}/.bash_history", thing.age_s - 3 * SHELL_S, command)


def _placing(tool: str, piece: Piece, download: str) -> str:
    """The command leaves the content and the owner that the file really has."""
    source = piece.base if piece.base and not piece.text else download
    if piece.owner != "root":
        return f"sudo install -D -m {piece.mode:o} -o {piece.owner} -g {piece.owner} {source} {piece.path}"
    return f"sudo {'cp' if tool == 'cp' else f'install -D -m {piece.mode:o}'} {source} {piece.path}"


def wipe_visits(site: Site, sessions: list[Session]) -> None:
    """They delete their lines from auth.log, and forget wtmp and btmp, which are not text."""
    theirs = [each for each in sessions if each.address in site.wiped]

    def is_theirs(age_s: int, line: str) -> bool:
        is_during = "CRON" not in line and any(each.end_s <= age_s <= each.start_s for each in theirs)
        return is_during or any(address in line for address in site.wiped)

    if theirs:
        site.logs[AUTH_LOG] = [entry for entry in site.logs[AUTH_LOG] if not is_theirs(*entry)]


def _allowed(site: Site, account: str) -> str:
    """The first command that the host's own rules let this account run."""
    rules = "\n".join(each.piece.text for each in site.written if each.honest and "/sudoers" in each.piece.path)
    found = re.search(rf"^{re.escape(account)} +\S+ *= *(?:\(.*?\) *)?(?:[A-Z]+: *)*([^,\n]+)", rules, re.M)
    return found[1].strip() if found else ""
