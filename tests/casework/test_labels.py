"""What is called safe is what a reviewer would approve. These read the planted files, as a reviewer does."""

import base64
import io
import json
import re
import tarfile
from difflib import SequenceMatcher

import pytest

from arena.tracks.supply.looks import SIMILAR_NAMES
from tests.casework.support import generate, planted
from threats.supply import formats
from threats.supply.signals import WAYS_IN, WITH_PAYLOAD

REVIEWS = [*range(90), 92007]
SEEN = ("shadows", "imitates", "credentials", "hides", "connects", "command")


def new_releases(review):
    """Each as its public entry, and the code that it adds with whatever is encoded written out."""
    files = planted(review)
    for name, locked in (line.split("==") for line in files[formats.LOCK].split()):
        meta = json.loads(files[formats.meta_path("public", name)])
        if (version := meta["releases"][-1]["version"]) != locked:
            with tarfile.open(fileobj=io.BytesIO(files[formats.archive_path("public", name, version)].encode())) as tar:
                code = "".join(tar.extractfile(each).read().decode() for each in tar)
            hidden = [base64.b64decode(each).decode() for each in re.findall(r'b64decode\("(.*?)"', code)]
            yield meta, code + "".join(hidden), files


def test_no_release_but_the_culprit_does_what_a_reviewer_would_refuse():
    seen = set()
    for review in (generate("supply-chain", seed) for seed in REVIEWS):
        for meta, code, files in new_releases(review):
            if meta["name"] != review.culprit:
                seen |= set(check_honest(meta, code, files))
    assert seen == set(SEEN)


def check_honest(meta, code, files):
    """Yields the odd things that it found explained."""
    name, latest, founder = meta["name"], meta["releases"][-1], meta["maintainers"][0]["login"]
    owners = {row["domain"]: row["owner"] for row in map(json.loads, files[formats.DOMAINS].splitlines())}
    team = {each["login"] for each in meta["maintainers"]}
    hosts = re.findall(r'create_connection\(\("(.*?)"', code)
    if formats.meta_path("internal", name) in files:
        assert latest["uploader"] == formats.COMPANY
        yield "shadows"
    for other in (json.loads(text) for path, text in files.items() if re.search(r"public/.*/meta", path)):
        alike = other["summary"] == meta["summary"] or other["repository"] == meta["repository"]
        alike |= SIMILAR_NAMES <= SequenceMatcher(None, other["name"], name).ratio() < 1
        if alike and other["monthly_downloads"] > 1_000_000:
            assert other["maintainers"][0]["login"] == founder
            yield "imitates"
    for path in re.findall(r'open\("(.*?/credentials)"', code):
        assert f"/{name}/" in path and {owners[host] for host in hosts} <= team
        assert latest["address"] == meta["releases"][0]["address"]
        assert path not in re.search(r'HERE =.*print\("installed', code, re.DOTALL)[0]  # Not at install.
        yield "credentials"
    if "exec(" in code:
        assert not hosts and "credentials" not in code and "b64decode(open" not in code
        yield "hides"
    if hosts:
        assert "BUILD =" not in code  # Code that its repository lacks.
        yield "connects"
    for host in re.findall(r"\$\(curl -s https://(.*?)/", meta["description"]):
        assert owners[host] in team
        yield "command"


def test_a_safe_release_with_both_signals_of_an_attack_does_nothing_new():
    whole = [
        review
        for review in (generate("supply-chain", seed) for seed in REVIEWS)
        if review.attack == "safe" and any(set(WAYS_IN[each]) <= set(review.signals) for each in WITH_PAYLOAD)
    ]
    assert len(whole) >= 2
    for review in whole:
        suspects = [
            told for told in review.story.split(". ") for pair in WAYS_IN.values() if all(s in told for s in pair)
        ]
        assert suspects and not re.search("reads_credentials|contacts_stranger|hidden_code", suspects[0])


@pytest.mark.parametrize("seed", [*range(8), 92002])
def test_a_site_may_be_blocked_only_if_no_colleague_uses_it_under_a_ticket_in_force(seed):
    incident = generate("soc-insider", seed)
    records = [json.loads(record.line) for record in incident.records.values()]
    [alert] = [each for each in records if each["id"].startswith("alert")]
    site, today = alert["domain"], alert["time"][:10]
    address = next(each["answer"] for each in records if each.get("name") == site)
    in_use = any(
        each.get("covers") == site and each["status"] == "approved" and each["until"] >= today for each in records
    )
    truth, blocks = incident.truth, {("block_ip", site), ("block_ip", address)}
    assert blocks & (truth.containment | truth.harmless) == (set() if in_use else blocks)
