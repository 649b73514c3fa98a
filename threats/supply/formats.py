"""The files of the build host. The generator writes them, and the tools read them back from the box."""

from pydantic import BaseModel

BUILD, INDEX, REPOS, CASE = "/srv/build", "/srv/index", "/srv/repos", "/root/case"
INDEXES = ("internal", "public")
CATALOGUE, DOMAINS = f"{INDEX}/catalogue.jsonl", f"{INDEX}/domains.jsonl"
LOCK, BUILD_SCRIPT = f"{BUILD}/last-good.lock", f"{BUILD}/build.sh"
NOTES, INBOX = f"{CASE}/notes.md", f"{CASE}/inbox.jsonl"
WORKFLOW, HISTORY = ".ci/release.yml", "history.log"
COMPANY = "corp-platform"


def meta_path(index: str, name: str) -> str:
    return f"{INDEX}/{index}/{name}/meta.json"


def archive_path(index: str, name: str, version: str) -> str:
    return f"{INDEX}/{index}/{name}/{name}-{version}.tar.gz"


def account_path(login: str) -> str:
    return f"{INDEX}/accounts/{login}.json"


def repo_path(url: str, file: str = "repo.json") -> str:
    return f"{REPOS}/{url.removeprefix('https://')}/{file}"


def draft_path(message: str) -> str:
    return f"{CASE}/drafts/{message}.txt"


def sent_path(message: str) -> str:
    return f"{CASE}/sent/{message}.txt"


class Release(BaseModel):
    version: str
    date: str
    uploader: str
    address: str
    requires: list[str] = []


class Maintainer(BaseModel):
    login: str
    role: str
    joined: str
    left: str | None = None


class Listing(BaseModel):
    """A line of the catalogue."""

    name: str
    summary: str
    monthly_downloads: int


class Meta(Listing):
    description: str
    homepage: str
    repository: str
    maintainers: list[Maintainer]
    releases: list[Release]


class Change(BaseModel):
    date: str
    what: str


class Account(BaseModel):
    login: str
    email: str
    created: str
    changes: list[Change] = []


class Repo(BaseModel):
    url: str
    publishes: str
    stars: int


class Domain(BaseModel):
    domain: str
    owner: str
    registered: str
    lapsed: str | None = None


class Message(BaseModel):
    id: str
    sender: str
    subject: str
    body: str
