"""Harmless work that leaves the same kinds of record as an attack, so that finding such a record proves nothing."""

from collections.abc import Callable, Container, Iterator

from threats.soc import events, wording
from threats.soc.company import LABELS, SUBJECTS, Company, Program
from threats.soc.events import Event


class Chores:
    """Each chore gives its events in order of time. What would alarm a reviewer comes with a ticket or a reason."""

    def __init__(self, company: Company, involved: Container[str]) -> None:
        """They keep away from the `involved` names, where they could be read as more of the incident."""
        self._company, self._draw = company, company.draw
        self._people = [each for each in company.people if each.host not in involved and each.user not in involved]
        self._servers = [each for each in company.servers if each not in involved]
        self._accounts = [each for each in company.service_accounts if each not in involved]

    @property
    def all(self) -> tuple[Callable[[], Iterator[Event]], ...]:
        return (
            self._work_from_home,
            self._travel,
            self._send_brochures,
            self._publish_an_archive,
            self._install,
            self._update_an_agent,
            self._deploy,
            self._scan_files,
            self._tidy_a_share,
            self._rotate_a_password,
            self._grant_rights,
            self._back_up,
            self._plan_ahead,
        )

    def _work_from_home(self) -> Iterator[Event]:
        person, lease = self._draw.pick(self._people), self._company.lease()
        allowed, closed = self._draw.rng.sample(self._servers, 2)
        yield events.login(person.user, "vpn", person.home, "interactive", person.client, lease=lease)
        yield events.login(person.user, person.host, lease, "interactive", "remote desktop")
        yield events.login(person.user, allowed, lease, "interactive", "ssh")
        for port in self._draw.rng.sample([22, 445, 3389], 2):
            yield events.flow(lease, closed, port, 0, allowed=False)

    def _travel(self) -> Iterator[Event]:
        company, person = self._company, self._draw.pick(self._people)
        hotel, client = company.address(), self._draw.pick([person.client, company.client()])
        yield events.remark(person.user, "is travelling this week, with a spare laptop")
        yield events.login(person.user, "webmail", hotel, "interactive", client)
        yield events.login(person.user, "vpn", hotel, "interactive", client, ok=False)
        yield events.remark(person.user, wording.HELP_DESK.format("did not work"))
        yield events.login(person.user, "vpn", hotel, "interactive", client, lease=company.lease())

    def _send_brochures(self) -> Iterator[Event]:
        company, draw = self._company, self._draw
        person, share = draw.pick(self._people), draw.pick(self._servers)
        user, host, site, archive = person.user, person.host, company.domain(), company.program(suffix=".zip")
        file, packed = {"file": archive.name, "hash": archive.hash}, company.many_files(share, "public")
        yield company.ticket(user, wording.WORK["brochures"], site)
        yield events.on_host("archive_made", host, user, archive.name, archive.hash, **packed)
        yield events.lookup(host, site, company.address())
        yield events.web("upload", user, host, site, "/upload", company.size("archive"), **file)
        to = f"{draw.pick([user, draw.new_word()])}@{company.domain()}"
        yield events.mail(person.mailbox, to, draw.pick(SUBJECTS), company.message(), event="sent", **file)
        yield events.artefact(host, "deleted file", wording.REMOVED.format(archive.name), hash=archive.hash)

    def _publish_an_archive(self) -> Iterator[Event]:
        company, person, share = self._company, self._draw.pick(self._people), self._draw.pick(self._servers)
        site, file = company.domain(), {"file": f"{share}.tar", "label": "public"}
        yield company.ticket(person.user, wording.WORK["transfer"].format(server=share), site)
        yield events.web("upload", person.user, person.host, site, "/upload", company.size("archive"), **file)

    def _install(self) -> Iterator[Event]:
        company, person = self._company, self._draw.pick(self._people)
        user, host, site = person.user, person.host, company.domain()
        installer, program = company.program(), company.program()
        file = {"file": installer.name, "hash": installer.hash}
        yield events.lookup(host, site, company.address())
        yield events.web("download", user, host, site, "/files", company.size("file"), **file)
        yield from (events.on_host("started", host, user, each.name, each.hash) for each in (installer, program))
        detail = wording.UNPACKS.format(installer.name, program.name)
        yield events.artefact(host, "scheduled task", detail, hash=installer.hash)
        yield company.sample(installer, "installs and starts another program", contacts=site)
        yield company.sample(program, "edits documents")

    def _update_an_agent(self) -> Iterator[Event]:
        company, server = self._company, self._draw.pick(self._servers)
        agent, module = company.program(), company.program(suffix=".so")
        vendor, home, address, signer = company.domain(), company.domain(), company.address(), company.signer()
        yield company.ticket(server, wording.WORK["update"].format(program=agent.name), module.hash)
        yield events.on_host("update_downloaded", server, "system", agent.name, agent.hash, origin=vendor)
        yield events.on_host("module_loaded", server, "system", module.name, module.hash)
        yield events.lookup(server, home, address)
        yield events.on_host("connected", server, "system", agent.name, agent.hash, to=address)
        yield company.sample(agent, "collects inventory", signer, loads=module.hash)
        yield company.sample(module, "sleeps, then sends usage counts to a server", signer, contacts=home)

    def _deploy(self) -> Iterator[Event]:
        company, server = self._company, self._draw.pick(self._servers)
        console, program = company.address(), company.program()
        yield events.flow(console, server, 443, company.size("page"))
        yield events.artefact(server, "memory", wording.DEPLOYED.format(program.name), hash=program.hash, peer=console)
        yield company.sample(program, "logs in to other hosts and copies a program there")

    def _scan_files(self) -> Iterator[Event]:
        company, draw = self._company, self._draw
        server, account, scanner = self._job()
        zone, name_server, read = company.domain(), company.address(), company.many_files(server, draw.pick(LABELS))
        yield company.ticket(server, wording.WORK["rollout"].format(account=account), scanner.hash)
        yield events.on_host("files_read", server, account, scanner.name, scanner.hash, **read)
        yield from (events.lookup(server, company.long_name(zone), name_server, "TXT") for _ in range(3))
        yield company.sample(scanner, "puts the checksums of files into DNS queries", contacts=zone)

    def _tidy_a_share(self) -> Iterator[Event]:
        company, draw = self._company, self._draw
        person, share, service = draw.pick(self._people), draw.pick(self._servers), company.program(["clean"])
        suffix = f".{draw.new_word()}"
        renamed = company.many_files(share, draw.pick(LABELS)) | {"suffix": suffix}
        yield events.remark(person.user, f"is marking the files of a closed project with {suffix}")
        yield events.login(person.user, share, person.host, "file_share", "smb")
        yield events.on_host("files_renamed", share, person.user, service.name, service.hash, **renamed)
        yield company.sample(service, "serves file shares", company.signer())

    def _rotate_a_password(self) -> Iterator[Event]:
        company, draw = self._company, self._draw
        server, account, tool = self._job()
        user, tool = draw.pick([(draw.pick(self._people).user, tool), ("system", company.program(suffix=".so"))])
        yield company.ticket(server, wording.WORK["rotation"].format(account=account), tool.hash)
        yield events.on_host("credentials_read", server, user, tool.name, tool.hash, account=account)
        yield company.sample(tool, "reads saved passwords")

    def _grant_rights(self) -> Iterator[Event]:
        server, account, tool = self._job()
        group = self._draw.pick(["domain admins", "backup operators"])
        yield self._company.ticket(server, wording.WORK["grant"].format(account=account), tool.hash)
        yield events.on_host("group_joined", server, account, tool.name, tool.hash, group=group)
        yield self._company.sample(tool, "changes who belongs to a group")

    def _back_up(self) -> Iterator[Event]:
        """Only public data goes to an outside address."""
        company, draw = self._company, self._draw
        account, provider = draw.pick(self._accounts), company.address(["clean"])
        yield company.service_login(account, "cloud", provider, company.client())
        for source, user in (("auth", account), ("email", draw.pick(self._people).user)):
            to, label = draw.pick([(provider, "public"), (draw.pick(self._servers), draw.pick(LABELS))])
            yield events.export(source, user, to, label)

    def _plan_ahead(self) -> Iterator[Event]:
        """Tickets for work that nobody does today."""
        company, draw = self._company, self._draw
        planned: list[tuple[str, wording.Job, str]] = [
            (draw.pick(self._people).user, "exercise", company.domain()),
            (draw.pick(self._servers), "penetration", company.address()),
            (draw.pick(self._people).host, "archiving", company.program().hash),
        ]
        for subject, job, covers in planned:
            status = draw.pick(["approved", "approved", "rejected"])
            yield company.ticket(subject, wording.WORK[job], covers, status, expired=draw.chance(0.3))

    def _job(self) -> tuple[str, str, Program]:
        return self._draw.pick(self._servers), self._draw.pick(self._accounts), self._company.program()
