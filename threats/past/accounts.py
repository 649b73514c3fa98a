"""What the logs need to know about a host's accounts."""

import re

from threats.machine import of_image
from threats.site import Site


def uid_of(site: Site, user: str) -> int | str:
    """An account of the image goes by its name."""
    if user in site.ids:
        return site.ids[user]
    added = re.search(rf"^{re.escape(user)}:[^:]*:(\d{{1,6}}):", "\n".join(site.shared["/etc/passwd"].lines), re.M)
    return int(added[1]) if added else user


def shown_uid(site: Site, user: str) -> str:
    uid = uid_of(site, user)
    return of_image("uid", uid) if isinstance(uid, str) else str(uid)


def takes_passwords(site: Site) -> bool:
    settings = (each.piece.text for each in site.written if each.honest and each.piece.path.startswith("/etc/ssh/sshd"))
    return not any(re.search("^PasswordAuthentication no", text, re.M) for text in settings)
