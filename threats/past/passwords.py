"""When each password was last changed, as `chage -l` and auth.log tell it."""

from threats.machine import DAY_NUMBER, stamp
from threats.past.times import log
from threats.site import AUTH_LOG, Site, pid_at

SHADOW = "/etc/shadow"


def date_passwords(site: Site) -> None:
    """A line of the shadow file that gives no day gets the one on which it was written, or last reset."""
    for user, age_s in site.resets.items():
        changed = f"pam_unix(passwd:chauthtok): password changed for {user}"
        log(site, AUTH_LOG, age_s, f"passwd[{pid_at(age_s)}]: {changed}")
    shadow = site.shared[SHADOW]
    for written in site.written:
        piece, fields = written.piece, written.piece.text.split(":")
        if piece.path != SHADOW or piece.text not in shadow.lines or fields[2:3] != [""]:
            continue
        fields[2] = stamp(site.resets.get(fields[0], written.age_s), DAY_NUMBER)
        line = ":".join(fields)
        if piece.mark in line or not piece.graded:  # The grader must still know it.
            shadow.lines[shadow.lines.index(piece.text)] = line
            shadow.ages[line] = shadow.ages[piece.text]
