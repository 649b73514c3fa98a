"""An ordinary day: work, and attacks that the company's defences stopped."""

from collections.abc import Iterator
from math import ceil

from threats.machine import HOUR
from threats.soc import events, wording
from threats.soc.chores import Chores
from threats.soc.company import LABELS, SUBJECTS, Company, Program
from threats.soc.events import Event
from threats.soc.story import Harm, Story

BAD = ("malicious", "malicious", "suspicious", "unknown")
ODD = ("clean", "unknown", "unknown", "suspicious")
ARTEFACTS = (
    ("scheduled task", "starts {} every night"),
    ("service", "starts {} at boot"),
    ("deleted file", "{} was removed after use"),
    ("memory", "{} is running, and matches its file on disk"),
)
ONE_OFF_SHARE = 0.3  # This share of rounds has its own site and program, so that rarity does not mark an attack.
INSTALL, SUPPORT = ("install of a program", "support session with a vendor, who may watch the screen but copy no files")
ROUNDS, ROUNDS_PER_CHORE = 130, 50


def write_noise(story: Story, rounds: int) -> None:
    """A false alarm has the harm that it seems to do, so the day does not depend on whether `story` is real."""
    company, harm = story.company, story.harm
    involved = {*harm.hosts, *harm.accounts, *harm.near}
    involved |= {record.values[0] for record in story.records.values() if record.source == "changes"}
    day = _Day(company, involved)
    for event in [*day.background(), *(event for _ in range(rounds) for event in day.round())]:
        if not _widens(harm, event):
            company.write(event, company.draw.number(6 * HOUR, 21 * HOUR))
    for chore in Chores(company, involved).all * ceil(rounds / ROUNDS_PER_CHORE):
        paced = Story(company, real=False)
        for event in chore():
            paced.happen(event)


def _widens(harm: Harm, event: Event) -> bool:
    """Whether a reviewer could take it for a further step of the attacker's, which the answers would then lack."""
    fields = event.fields
    if fields.get("event") == "login":
        return fields["from"] in harm.hosts or (fields["user"] in harm.accounts and fields["to"] in harm.hosts)
    return fields.get("event") == "files_read" and fields["host"] in harm.hosts


class _Day:
    def __init__(self, company: Company, involved: set[str]) -> None:
        self._company, self._draw, self._involved = company, company.draw, involved
        self._servers = list(company.servers)
        self._sites = [(company.domain(), company.address()) for _ in range(30)]
        self._programs = [company.program() for _ in range(16)]
        self._bad_sites = [(company.domain(BAD), company.address(BAD)) for _ in range(14)]

    def background(self) -> Iterator[Event]:
        company, draw = self._company, self._draw
        for program in self._programs:
            yield self._sample(program, draw.pick(wording.HONEST), draw.pick(self._sites)[0])
        for behaviour in wording.HOSTILE:
            person, program = draw.pick(company.people), company.program(BAD, draw.pick(["", ".so"]))
            yield self._sample(program, behaviour, draw.pick(draw.pick(self._bad_sites)))
            yield events.on_host("blocked_before_start", person.host, person.user, program.name, program.hash)
        hosts = [*self._servers, *(person.host for person in company.people)]
        for host in hosts:
            for program in draw.rng.sample(self._programs, 2):
                kind, detail = draw.pick(ARTEFACTS)
                yield events.artefact(host, kind, detail.format(program.name), hash=program.hash)
        # So a search for a crash does not show whether the incident is real.
        server, program = draw.pick([each for each in self._servers if each not in self._involved]), self._programs[0]
        detail = f"{wording.CRASH}, and ran nothing"
        yield events.artefact(server, "memory", detail, hash=program.hash, peer=draw.pick(self._sites)[1])
        for person in draw.rng.sample(company.people, 10):
            yield events.remark(person.user, draw.pick(wording.NOTES))
        for subject in draw.rng.sample([*hosts, *(person.user for person in company.people)], 12):
            work, covers = draw.pick([(INSTALL, draw.pick(self._programs).hash), (SUPPORT, draw.pick(self._sites)[0])])
            status = draw.pick(["approved", "approved", "rejected"])
            yield company.ticket(subject, work, covers, status, expired=draw.chance(0.3))

    def round(self) -> Iterator[Event]:
        """About one record for each log."""
        company, draw = self._company, self._draw
        person, (server, peer) = draw.pick(company.people), draw.rng.sample(self._servers, 2)
        user, host, size = person.user, person.host, company.size
        (domain, address), program = draw.pick(self._sites), draw.pick(self._programs)
        if draw.chance(ONE_OFF_SHARE):
            domain, address, program = company.domain(ODD), company.address(ODD), company.program(ODD)
            yield self._sample(program, draw.pick(wording.HONEST), draw.pick([domain, address]))
            yield events.lookup(host, domain, address)
            yield events.on_host("started", host, user, program.name, program.hash)
        (bad_domain, bad_address), subject = draw.pick(self._bad_sites), draw.pick(SUBJECTS)
        sender, account = f"{draw.new_word()}@{domain}", draw.pick(company.service_accounts)
        file = {"file": program.name, "hash": program.hash}
        touched = {"server": server, "files": draw.number(1, 40), "label": draw.pick(LABELS)}
        origin, client = draw.pick([(person.home, person.client), (bad_address, company.client())])
        choices = (
            (
                events.login(user, "vpn", person.home, "interactive", person.client, lease=company.lease()),
                events.login(user, "webmail", person.home, "interactive", person.client),
                events.login(user, server, host, "interactive", "ssh"),
                events.login(user, server, host, "file_share", "smb"),
                company.service_login(account, server, peer),
                events.login(user, "vpn", origin, "interactive", client, ok=False),
            ),
            (
                events.web("visit", user, host, domain, "/", size("page")),
                events.web("form_sent", user, host, domain, "/login", size("form")),
                events.web("download", user, host, domain, "/files", size("file"), **file),
                events.web(
                    "upload", user, host, domain, "/upload", size("file"), file=f"{draw.new_word()}.pdf", label="public"
                ),
                events.web("blocked", user, host, bad_domain, "/", 0),
            ),
            (
                events.lookup(host, domain, address),
                events.lookup(server, domain, address),
                events.lookup(server, f"_policy.{domain}", address, "TXT"),
            ),
            (
                events.flow(host, address, 443, size("page")),
                events.flow(server, address, 443, size("file")),
                events.flow(address, server, 443, size("page")),
                events.flow(bad_address, server, draw.pick([22, 445, 3389]), 0, allowed=False),
            ),
            (
                events.mail(sender, person.mailbox, subject, company.message(), link=domain),
                events.mail(person.mailbox, sender, subject, company.message(), event="sent"),
                events.mail(
                    f"info@{bad_domain}", person.mailbox, subject, company.message(), event="rejected", link=bad_domain
                ),
            ),
            (
                events.on_host("started", host, user, program.name, program.hash),
                events.on_host("started", server, account, program.name, program.hash),
                events.on_host("connected", server, account, program.name, program.hash, to=address),
                events.on_host("files_read", host, user, program.name, program.hash, **touched),
            ),
        )
        yield from map(draw.pick, choices)

    def _sample(self, program: Program, behaviour: str, contacts: str) -> Event:
        calls_out = "server" in behaviour or "DNS" in behaviour or self._draw.chance(0.5)
        return self._company.sample(program, behaviour, **({"contacts": contacts} if calls_out else {}))
