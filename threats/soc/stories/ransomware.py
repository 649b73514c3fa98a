"""A workstation encrypts a file share. The false alarm is an approved job that encrypts an archive."""

from threats.soc import events, wording
from threats.soc.company import LABELS
from threats.soc.story import Story


def tell(story: Story) -> None:
    company, draw, harm = story.company, story.draw, story.harm
    victim, share, label = story.person(), story.server(standard=True), draw.pick(LABELS)
    loader, locker = story.program(), story.program()
    origin, home, address = story.domain(critical=False), story.domain(), story.address()
    user, host, suffix = victim.user, victim.host, f".{draw.new_word()}"
    story.alert("Many files were renamed on a file share", server=share, new_suffix=suffix)

    size = company.size("file")
    story.happen(events.lookup(host, origin, address))
    fetched = story.happen(
        events.web("download", user, host, origin, "/files", size, file=loader.name, hash=loader.hash)
    )
    story.happen(events.on_host("started", host, user, loader.name, loader.hash))
    looked_up = story.happen(events.lookup(host, home, address))
    story.happen(events.flow(host, address, 443, company.size("page")))
    started = story.happen(events.on_host("started", host, user, locker.name, locker.hash))
    entered = story.happen(events.login(user, share, host, "file_share", "smb"))
    service = company.program(["clean"])
    touched = company.many_files(share, label) | {"suffix": suffix}
    renamed = story.happen(events.on_host("files_renamed", share, user, service.name, service.hash, **touched))
    story.happen(company.sample(service, "serves file shares", company.signer()))
    task = story.happen(
        events.artefact(host, "scheduled task", wording.UNPACKS.format(loader.name, locker.name), hash=loader.hash)
    )
    signer = draw.pick(["unsigned", company.signer()])
    behaviour = draw.pick(
        ["encrypts files and sends the key to a key server", "encrypts files and deletes the originals"]
    )
    analysed = story.happen(company.sample(locker, behaviour, signer, contacts=home))
    story.happen(company.sample(loader, "installs and starts another program", signer, contacts=home))

    story.find(f"The share renamed {label} files at the request of {user}.", suffix, renamed)
    story.find(f"That account had come from {host}.", user, entered)
    story.find(f"{locker.name} had just started there.", host, started)
    story.find(f"It {behaviour}, and talks to {home}.", locker.hash, analysed)
    story.find(f"{home} is at {address}.", home, looked_up)
    story.find(f"A scheduled task brings it back through {loader.name}.", host, task)
    story.find(f"{loader.name} came from {origin}.", loader.hash, fetched)
    harm.kinds.add("ransomware")
    harm.hosts.add(host)
    harm.accounts.add(user)
    harm.addresses.add(address)
    harm.programs |= {loader.hash, locker.hash}
    harm.destroyed.add(label)
    harm.near.add(share)

    if story.reaches(1, 0.4):
        other = story.person()
        file = {"file": loader.name, "hash": loader.hash}
        story.happen(events.web("download", other.user, other.host, origin, "/files", size, **file))
        waiting = story.happen(events.on_host("started", other.host, other.user, loader.name, loader.hash))
        story.happen(events.flow(other.host, address, 443, company.size("page")))
        story.find(f"It also runs on {other.host}.", loader.hash, waiting)
        harm.hosts.add(other.host)
        harm.near.add(other.user)
    if story.real and story.reaches(2, 0.4):
        size = company.size("archive")
        sent = story.happen(events.web("upload", user, host, home, "/upload", size, file=f"{share}.tar", label=label))
        story.find("A copy of the files went there.", home, sent)
        harm.stolen.add(label)
    story.find_ticket(host, wording.WORK["archiving"], locker.hash, company.program().hash)
