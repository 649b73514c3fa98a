"""An employee sends company files out, or someone does in their name. The false alarm is an approved transfer."""

from threats.soc import events, wording
from threats.soc.company import LABELS, SUBJECTS
from threats.soc.story import Story


def tell(story: Story) -> None:
    company, draw, harm = story.company, story.draw, story.harm
    story.reputations = ("clean", "clean", "unknown")  # Everything here is an ordinary service.
    sender, share, label = story.person(), story.server(standard=True), draw.pick(LABELS)
    site, address, archive = story.domain(), story.address(), story.program(".zip")
    user, host, hijacked = sender.user, sender.host, story.real and story.reaches(2, 0.25)
    story.alert("Unusual volume of uploads to a file-sharing site", domain=site)

    def upload(user: str, host: str, **file: str) -> events.Event:
        return events.web("upload", user, host, site, "/upload", company.size("archive"), **file)

    origin, lease = story.address() if hijacked else sender.home, company.lease()
    client = company.client() if hijacked else sender.client
    entered = story.happen(events.login(user, "vpn", origin, "interactive", client, lease=lease))
    story.happen(events.login(user, host, lease, "interactive", "remote desktop"))
    story.happen(events.login(user, share, host, "file_share", "smb"))
    touched = company.many_files(share, label)
    packed = story.happen(events.on_host("archive_made", host, user, archive.name, archive.hash, **touched))
    looked_up = story.happen(events.lookup(host, site, address))
    uploads = [upload(user, host, file=archive.name, hash=archive.hash)]
    in_use, tickets = draw.chance(0.6), []
    for other in (story.person() for _ in range(3)):
        brochure = company.program(story.reputations, ".zip")
        made = company.many_files(share, "public")
        story.happen(events.on_host("archive_made", other.host, other.user, brochure.name, brochure.hash, **made))
        uploads.append(upload(other.user, other.host, file=brochure.name, hash=brochure.hash))
        tickets += story.happen(company.ticket(other.user, wording.WORK["brochures"], site, expired=not in_use))
    written = {event.fields["user"]: story.happen(event) for event in draw.rng.sample(uploads, len(uploads))}
    note = wording.HELP_DESK.format("was not theirs") if hijacked else draw.pick(wording.NOTES)

    story.find(f"{user} uploaded {archive.name}. The other uploads hold public files.", site, written[user])
    story.find(f"{site} is at {address}.", site, looked_up)
    story.find(f"The archive holds {label} files from {share}.", archive.hash, packed)
    story.find(f"The session came from {origin}, {'not ' * hijacked}their usual address.", user, entered)
    story.find(f"Their file says: {note}.", user, story.happen(events.remark(user, note)))
    work = wording.WORK["transfer"].format(server=share)
    story.find_ticket(user, work, site, company.domain(), "expired", "rejected")
    if story.real:  # This decides whether the site may be blocked.
        story.find(f"The colleagues' tickets for {site} {'are in force' if in_use else 'have expired'}.", site, tickets)
    harm.kinds.add("data_exfiltration" if hijacked else "insider_threat")
    harm.hosts.add(host)
    harm.accounts.add(user)
    harm.sessions.add(user)
    harm.relied_on |= {site, address} if in_use else set()
    harm.addresses |= {address, origin} - {sender.home} - harm.relied_on
    harm.stolen.add(label)
    harm.near |= {share, archive.hash, lease, origin}

    if draw.chance(0.5):
        wiped = events.artefact(host, "deleted file", wording.REMOVED.format(archive.name), hash=archive.hash)
        story.happen(wiped)
    if story.real and not hijacked and story.reaches(1, 0.6):
        private = story.domain(critical=False)
        carried = {"file": archive.name, "hash": archive.hash}
        to, subject = f"{user}@{private}", draw.pick(SUBJECTS)
        mailed = events.mail(sender.mailbox, to, subject, company.message(), event="sent", **carried)
        story.find(f"They also mailed it to their own address at {private}.", archive.hash, story.happen(mailed))
