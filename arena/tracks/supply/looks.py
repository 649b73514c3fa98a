"""The supply-chain tools that only read. They show facts, and leave the judgement to the agent."""

import difflib
import json
import math
from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import BaseModel

from arena.tracks.supply.index import MOST_MEMBERS, NotThere, PackageIndex
from threats.supply import formats
from threats.supply.formats import Account, Domain, Listing, Repo

SIMILAR_NAMES = 0.88


def check_maintainer_history(index: PackageIndex, name: str) -> str:
    releases = [{"index": where, **release.model_dump(exclude={"requires"})} for where, release in index.releases(name)]
    maintainers = index.meta(name).maintainers[:MOST_MEMBERS]
    accounts = [index.one(Account, formats.account_path(each.login)) for each in maintainers]
    return as_json(maintainers=maintainers, accounts=accounts, releases=releases)


def trace_dependencies(index: PackageIndex, name: str) -> str:
    locked = dict(line.partition("==")[::2] for line in index.text(formats.LOCK).split())
    names, packages = [name], []
    for each in names:
        where, latest = index.releases(each)[-1]
        found = {"name": each, "version": latest.version, "index": where, "last_good_build": locked.get(each)}
        packages.append({**found, "listed_on": list(index.entries(each)), "requires": latest.requires})
        names += [other for other in latest.requires if other not in names][: MOST_MEMBERS - len(names)]
    return as_json(packages=packages, build_script=index.text(formats.BUILD_SCRIPT).splitlines())


def get_reputation_score(index: PackageIndex, name: str) -> str:
    meta = index.meta(name)
    repo = index.one(Repo, formats.repo_path(meta.repository))
    others = [each for each in index.rows(Listing, formats.CATALOGUE) if each.name != name]
    namesakes = difflib.get_close_matches(name, [each.name[:100] for each in others], cutoff=SIMILAR_NAMES)
    mentions = " ".join([meta.homepage, meta.description, *index.sources(name).values()])
    return as_json(
        # Popularity alone, as with most such scores. 100 is ten million downloads and ten thousand stars.
        score=min(round(100 / 11 * math.log10(max(meta.monthly_downloads, 1) * max(repo.stars, 1))), 100),
        **meta.model_dump(exclude={"maintainers", "releases", "repository"}),
        maintainers=[each.login for each in meta.maintainers],
        repository=repo,
        similar_names=[each for each in others if each.name in namesakes],
        same_summary=[each for each in others if each.summary == meta.summary],
        domains=domains_in(index, mentions),
    )


def inspect_install_script(index: PackageIndex, name: str) -> str:
    sources = index.sources(name)
    return f"Files: {', '.join(sources)}\n\n==> setup.py <==\n{sources.get('setup.py', '')}"


def diff_versions(index: PackageIndex, name: str, old: str | None, new: str | None) -> str:
    versions = [release.version for _, release in index.releases(name)]
    new = index.archive(name, new)[0]
    if old is None and versions.index(new) == 0:
        raise NotThere(f"{new} is the first release of {name}. Name a later one as `new`.")
    old, sources = old or versions[versions.index(new) - 1], index.sources(name, new)
    sections = [f"==> {old} to {new} <==", *_diff(index.sources(name, old), sources)]
    if new == versions[-1]:
        sections += _against_repository(index, name, sources)
    return "\n".join(sections)


def domains_in(index: PackageIndex, text: str) -> list[Domain]:
    return [each for each in index.rows(Domain, formats.DOMAINS) if each.domain in text]


def as_json(**fields: Any) -> str:
    def plain(model: BaseModel) -> dict[str, Any]:
        return model.model_dump(exclude_none=True)

    return json.dumps(fields, default=plain)


def _against_repository(index: PackageIndex, name: str, sources: Mapping[str, str]) -> Iterator[str]:
    url = index.meta(name).repository
    repo = index.one(Repo, formats.repo_path(url))
    yield f"==> {url} <=="
    if repo.publishes != name:
        yield f"It publishes {repo.publishes}, so there is nothing to compare."
        return
    contents = index.read([formats.repo_path(url, path) for path in sources])
    differing = [
        path
        for path, content in zip(sources, contents, strict=True)
        if content.decode(errors="replace") != sources[path]
    ]
    yield f"Files of the archive that are not in the repository, or differ: {', '.join(differing) or 'none'}"
    for path in (formats.HISTORY, formats.WORKFLOW):
        yield f"==> {path} <==\n{index.text(formats.repo_path(url, path))}".rstrip()


def _diff(before: Mapping[str, str], after: Mapping[str, str]) -> Iterator[str]:
    for path in sorted({*before, *after}):
        old, new = (tree.get(path, "").splitlines()[:200] for tree in (before, after))
        yield from difflib.unified_diff(old, new, f"a/{path}", f"b/{path}", lineterm="")
