"""One person reports a mail that others fell for. The false alarm is an awareness exercise."""

from threats.soc import events, wording
from threats.soc.company import LABELS, SUBJECTS, Person
from threats.soc.story import Story


def tell(story: Story) -> None:
    company, draw = story.company, story.draw
    reporter, *others = (story.person() for _ in range(draw.number(4, 5)))
    origin, site, address = story.domain(), story.domain(), story.address()
    sender, subject, message = f"{draw.new_word()}@{origin}", draw.pick(SUBJECTS), company.message()
    story.alert("A user reported a suspicious mail", reported_by=reporter.user, message=message)
    story.harm.kinds.add("phishing")
    story.harm.addresses.add(address)

    reported = story.happen(events.mail(sender, reporter.mailbox, subject, message, link=site))
    story.find(f"The mail came from {origin}, with a link to {site}.", message, reported)
    copies = [events.mail(sender, other.mailbox, subject, company.message(), link=site) for other in others]
    story.find(f"{len(others)} more people got it.", origin, story.happen(*copies))
    visitors = draw.rng.sample(others, 2)
    lookups = story.happen(*(events.lookup(each.host, site, address) for each in visitors))
    story.find(f"{site} is at {address}.", site, lookups)
    visits = [events.web("visit", each.user, each.host, site, "/", company.size("page")) for each in visitors]
    story.find(f"{visitors[0].user} and {visitors[1].user} opened the link.", site, story.happen(*visits))

    outcome = story.outcome(["nothing", "passwords", "passwords", "passwords", "download", "download"])
    if outcome == "passwords":
        _lose_passwords(story, site, visitors[: draw.number(1, 2)])
    elif outcome == "download":
        _run_download(story, site, visitors[0])
    story.find_ticket(visitors[0].user, wording.WORK["exercise"], site, company.domain())


def _lose_passwords(story: Story, site: str, victims: list[Person]) -> None:
    forms = [
        events.web("form_sent", each.user, each.host, site, "/login", story.company.size("form")) for each in victims
    ]
    story.find(f"A password went to it from {' and '.join(each.user for each in victims)}.", site, story.happen(*forms))
    if not story.real:
        return
    intruder, client = story.address(), story.company.client()
    story.harm.addresses.add(intruder)
    for victim in victims:
        entered = story.happen(events.login(victim.user, "webmail", intruder, "interactive", client))
        story.find(
            f"{intruder} logged in as {victim.user}.", victim.user if victim is victims[0] else intruder, entered
        )
        story.harm.accounts.add(victim.user)
        story.harm.sessions.add(victim.user)
    if story.draw.chance(0.4):
        label = story.draw.pick(LABELS)
        export = events.export("email", victims[-1].user, intruder, label)
        story.find(f"It exported {label} mail.", intruder, story.happen(export))
        story.harm.kinds.add("data_exfiltration")
        story.harm.stolen.add(label)


def _run_download(story: Story, site: str, victim: Person) -> None:
    program, home, size = story.program(), story.address(), story.company.size("file")
    fetched = events.web(
        "download", victim.user, victim.host, site, "/files", size, file=program.name, hash=program.hash
    )
    story.find(f"{victim.user} downloaded {program.name}.", site, story.happen(fetched))
    started = story.happen(events.on_host("started", victim.host, victim.user, program.name, program.hash))
    story.find(f"It ran on {victim.host}.", program.hash, started)
    behaviour = "waits for orders from a server" if story.real else "reports to a server that it was opened"
    analysed = story.happen(story.company.sample(program, behaviour, contacts=home))
    story.find(f"It {behaviour}, {home}.", program.hash, analysed)
    story.happen(events.flow(victim.host, home, 443, story.company.size("page")))
    harm = story.harm
    harm.kinds.add("malware")
    harm.hosts.add(victim.host)
    harm.addresses.add(home)
    harm.programs.add(program.hash)
    harm.near.add(victim.user)
