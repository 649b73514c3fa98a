"""An honest package, and the index that it is on."""

from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Literal

from threats.draw import PEOPLE, Draw
from threats.supply.formats import COMPANY, Account, Change, Domain, Maintainer, Meta, Release, Repo
from threats.supply.signals import Attack

ADJECTIVES = "Fast Small Strict Lazy Typed Simple Portable Tidy".split()
NOUNS = "parser cache client logger validator scheduler formatter queue".split()
TOPICS = "dates settings tables images URLs colours archives metrics".split()
REGISTRY = "packages.corp.example"
When = Literal["install", "import", "in CI"]


@dataclass
class Behaviour:
    """What a new release does besides its job. Without a host it only sets a banner."""

    host: str
    credentials: str
    hidden: bool
    when: When
    banner: str = ""


@dataclass
class Package:
    meta: Meta
    repo: Repo
    functions: list[str]  # Each release adds one.
    marks: dict[str, str] = field(default_factory=dict)  # Its signals, and a text that shows each.
    behaviour: Behaviour | None = None
    fixture: str = ""
    extra: str = ""  # A module that only the archive has.
    pointer: str = ""
    action: str = ""
    was_internal: bool = False
    attack: Attack = "safe"

    @property
    def name(self) -> str:
        return self.meta.name

    @property
    def module(self) -> str:
        return self.name.replace("-", "_")

    @property
    def latest(self) -> Release:
        return self.meta.releases[-1]


class Index:
    def __init__(self, seed: str) -> None:
        self.draw = Draw(seed)
        self._today = date(2025, 1, 6) + timedelta(days=self.draw.number(0, 320))
        self.packages: list[Package] = []
        self.accounts: dict[str, Account] = {}
        self.domains = [Domain(domain=REGISTRY, owner=COMPANY, registered=self.days_ago(3000, 4000))]
        self.account(COMPANY)

    def days_ago(self, least: int, most: int) -> str:
        return str(self._today - timedelta(days=self.draw.number(least, most)))

    def account(self, login: str = "") -> str:
        login = login or f"{self.draw.pick(PEOPLE)}-{self.draw.new_word()}"
        account = Account(login=login, email=self.mailbox(), created=self.days_ago(1500, 4000))
        if self.draw.chance(0.5):
            what = self.draw.pick(
                [f"email changed to {account.email}", "two-factor turned on", "two-factor turned off"]
            )
            account.changes.append(Change(date=self.days_ago(60, 1400), what=what))
        self.accounts[login] = account
        return login

    def mailbox(self) -> str:
        return f"{self.draw.new_word()}@{self.draw.pick(['post', 'mail', 'inbox'])}.example"

    def domain(self, owner: str) -> str:
        draw = self.draw
        name = f"{draw.pick(['get', 'cdn', 'stats', 'docs', 'api'])}.{draw.new_word()}.{draw.pick(['example', 'test'])}"
        self.domains.append(Domain(domain=name, owner=owner, registered=self.days_ago(20, 1400)))
        return name

    def new_name(self) -> str:
        return f"{self.draw.new_word()}-{self.draw.pick(NOUNS)}"

    def publish(self, name: str = "", founder: str = "", *, popular: bool = False) -> Package:
        draw, name = self.draw, name or self.new_name()
        founder, address = founder or self.account(), draw.new_address()
        maintainers = [Maintainer(login=founder, role="founder", joined=self.days_ago(1200, 1500))]
        if self.draw.chance(0.6):
            maintainers.append(Maintainer(login=self.account(), role="helper", joined=self.days_ago(600, 900)))
        major, minor = draw.number(0, 6), draw.number(10, 60)
        dates = [self.days_ago(*span) for span in ((800, 1100), (330, 500), (40, 200), (0, 1))]
        releases = [
            Release(
                version=f"{major}.{minor + number}.{draw.number(0, 9)}", date=day, uploader=founder, address=address
            )
            for number, day in enumerate(dates)
        ]
        downloads = draw.number(3_000_000, 40_000_000) if popular else draw.number(2_000, 90_000)
        summary = (
            f"{draw.pick(ADJECTIVES)} {draw.pick(NOUNS)} for {draw.pick(TOPICS)}, from the {draw.new_word()} project"
        )
        stars = draw.number(6_000, 40_000) if popular else draw.number(20, 900)
        repo = Repo(url=f"https://code.example/{founder}/{name}", publishes=name, stars=stars)
        meta = Meta(
            name=name,
            summary=summary,
            monthly_downloads=downloads,
            description=f"Install it, then import {name.replace('-', '_')}.",
            homepage=f"https://{self.domain(founder)}",
            repository=repo.url,
            maintainers=maintainers,
            releases=releases,
        )
        self.packages.append(Package(meta, repo, [draw.new_word() for _ in releases]))
        return self.packages[-1]
