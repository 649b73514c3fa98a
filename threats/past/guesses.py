"""The internet guesses passwords, in vain."""

from threats.past.accounts import takes_passwords
from threats.past.times import LATEST_S, SPAN_S, log
from threats.site import AUTH_LOG, Site, pid_at

NAMES = "root root root root admin admin ubuntu test user oracle pi guest ftpuser support debian".split()


def wrong_password(site: Site, age_s: int, pid: int, user: str, address: str, port: int) -> None:
    """It is refused two seconds later."""
    sshd, known = f"sshd[{pid}]:", user in site.ids
    failure = (
        f"{sshd} pam_unix(sshd:auth): authentication failure; logname= uid=0 euid=0 tty=ssh ruser= rhost={address} "
    )
    unknown = (
        f"{sshd} Invalid user {user} from {address} port {port}",
        f"{sshd} pam_unix(sshd:auth): check pass; user unknown",
    )
    log(site, AUTH_LOG, age_s, *([f"{failure} user={user}"] if known else [*unknown, failure]))
    who = user if known else f"invalid user {user}"
    log(site, AUTH_LOG, age_s - 2, f"{sshd} Failed password for {who} from {address} port {port} ssh2")


def tell_guesses(site: Site) -> None:
    draw, passwords = site.draw, takes_passwords(site)
    names = [name for name in NAMES if name == "root" or name not in site.ids]
    for _ in range(draw.number(10, 14) if site.layers else 1):
        address = draw.new_address()
        for _ in range(draw.number(1, 3) if site.layers else 1):
            age_s = draw.number(LATEST_S + 1000, SPAN_S)
            for _ in range(draw.pick([1, 2, 3, 6, 9, 24]) if site.layers else 2):
                user, port, pid = draw.pick(names), draw.number(32_768, 60_999), pid_at(age_s)
                if passwords:
                    wrong_password(site, age_s, pid, user, address, port)
                elif user != "root":
                    log(site, AUTH_LOG, age_s, f"sshd[{pid}]: Invalid user {user} from {address} port {port}")
                who = f"{'authenticating' if user == 'root' else 'invalid'} user {user} {address} port {port}"
                log(site, AUTH_LOG, age_s - 3, f"sshd[{pid}]: Connection closed by {who} [preauth]")
                age_s -= draw.number(5, 30)
