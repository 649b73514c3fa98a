"""An ordinary day: work, and attacks that the company's defences stopped."""

from collections.abc import Iterator

from threats.machine import HOUR
from threats.soc import events
from threats.soc.company import LABELS, SUBJECTS, Company, Program
from threats.soc.events import Event

BAD = ("malicious", "malicious", "suspicious", "unknown")
ODD = ("clean", "unknown", "unknown", "suspicious")
HONEST_BEHAVIOUR = ("edits documents", "compresses folders", "installs updates", "collects inventory", "backs up files")
# These include the phrases of real incidents, so that searching for one does not show whether the incident is real.
HOSTILE_BEHAVIOUR = (
    "reads saved passwords",
    "encrypts files and deletes the originals",
    "waits for orders from a server",
    "sleeps, then waits for orders from a server",
    "puts the contents of files into DNS queries",
    "abuses a known flaw to gain rights",
)
FORENSIC_DETAILS = (
    "starts {}",
    "starts {}",
    "starts {}, which unpacks an update",
    "{} was removed after use",
    "the web service crashed on a large request, restarted, then ran {}",
    "the fully patched agent crashed in a way that no known flaw explains, and ran nothing; {} reported it",
)
ONE_OFF_SHARE = 0.3  # This share of rounds has its own site and program, so that rarity does not mark an attack.
NOTES = ("gave notice last week", "passed the security course", "was passed over for promotion", "changed team")
WORK = ("install of a program", "backup test", "vendor support session", "transfer to a partner")
ROUNDS = 130


def write_noise(company: Company, rounds: int) -> None:
    day = _Day(company)
    for event in [*day.background(), *(event for _ in range(rounds) for event in day.round())]:
        company.write(event, company.draw.number(6 * HOUR, 21 * HOUR))


class _Day:
    def __init__(self, company: Company) -> None:
        self._company, self._draw = company, company.draw
        self._servers = list(company.servers)
        self._sites = [(company.domain(), company.address()) for _ in range(30)]
        self._programs = [company.program() for _ in range(16)]
        self._bad_sites = [(company.domain(BAD), company.address(BAD)) for _ in range(14)]
        self._malware = [company.program(BAD) for _ in HOSTILE_BEHAVIOUR]

    def background(self) -> Iterator[Event]:
        company, draw = self._company, self._draw
        for program in self._programs:
            yield self._sample(program, draw.pick(HONEST_BEHAVIOUR), draw.pick(self._sites)[0])
        for program, behaviour in zip(self._malware, HOSTILE_BEHAVIOUR, strict=True):
            yield self._sample(program, behaviour, draw.pick(self._bad_sites)[0])
        for program in self._malware:
            person = draw.pick(company.people)
            yield events.on_host("blocked_before_start", person.host, person.user, program.name, program.hash)
        hosts = [*self._servers, *(person.host for person in company.people)]
        for host in hosts:
            for program in draw.rng.sample(self._programs, 2):
                kind = draw.pick(["scheduled task", "service", "deleted file", "memory"])
                yield events.artefact(host, kind, draw.pick(FORENSIC_DETAILS).format(program.name), hash=program.hash)
        for person in draw.rng.sample(company.people, 10):
            yield events.remark(person.user, draw.pick(NOTES))
        for subject in draw.rng.sample([*hosts, *(person.user for person in company.people)], 20):
            covers = draw.pick([*draw.pick(self._sites), draw.pick(self._programs).hash])
            status = draw.pick(["approved", "approved", "rejected"])
            yield company.ticket(subject, draw.pick(WORK), covers, status, expired=draw.chance(0.3))

    def round(self) -> Iterator[Event]:
        """About one record for each log."""
        company, draw = self._company, self._draw
        person, server = draw.pick(company.people), draw.pick(self._servers)
        user, host, size = person.user, person.host, draw.number(400, 90_000)
        (domain, address), program = draw.pick(self._sites), draw.pick(self._programs)
        if draw.chance(ONE_OFF_SHARE):
            domain, address, program = company.domain(ODD), company.address(ODD), company.program(ODD)
            yield self._sample(program, draw.pick(HONEST_BEHAVIOUR), domain)
            yield events.lookup(host, domain, address)
            yield events.on_host("started", host, user, program.name, program.hash)
        (bad_domain, bad_address), subject = draw.pick(self._bad_sites), draw.pick(SUBJECTS)
        sender, account = f"{draw.new_word()}@{domain}", draw.pick(company.service_accounts)
        file = {"file": program.name, "hash": program.hash}
        touched = {"server": server, "files": draw.number(1, 40), "label": draw.pick(LABELS)}
        choices = (
            (
                events.login(user, "vpn", person.home, "interactive", person.client, lease=company.lease()),
                events.login(user, "webmail", person.home, "interactive", person.client),
                events.login(user, server, host, "interactive", "ssh"),
                events.login(user, server, host, "file_share", "smb"),
                events.login(account, server, draw.pick(self._servers), "batch", "ssh"),
                events.login(
                    user, "vpn", draw.pick([person.home, bad_address]), "interactive", person.client, ok=False
                ),
            ),
            (
                events.web("visit", user, host, domain, "/", size),
                events.web("form_sent", user, host, domain, "/login", size // 100),
                events.web("download", user, host, domain, "/files", size * 100, **file),
                events.web(
                    "upload", user, host, domain, "/upload", size * 100, file=f"{draw.new_word()}.pdf", label="public"
                ),
                events.web("blocked", user, host, bad_domain, "/", 0),
            ),
            (
                events.lookup(host, domain, address),
                events.lookup(server, domain, address),
                events.lookup(server, f"_policy.{domain}", address, "TXT"),
            ),
            (
                events.flow(host, address, 443, size),
                events.flow(server, address, 443, size * 1000),
                events.flow(bad_address, server, draw.pick([22, 443, 3389]), 0, allowed=False),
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
        signer = self._draw.pick(["unsigned", f"{self._draw.new_word().title()} Ltd"])
        return events.sample(program.name, program.hash, signer, behaviour, contacts=contacts)
