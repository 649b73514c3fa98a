"""Nothing but the evidence tells a SOC story's records from the background, and the background changes no answer."""

import json
import math
import re
from collections import defaultdict
from functools import cache
from statistics import fmean

import pytest
from sklearn.metrics import roc_auc_score

from threats.soc.company import ROLES, Company
from threats.soc.noise import ROUNDS, write_noise
from threats.soc.stories import STORIES
from threats.soc.story import Story

NAMES = {
    r"[0-9a-f]{48}": "DATA",
    r"[0-9a-f]{32}": "HASH",
    r"\d{4}-\d\d-\d\d": "DATE",
    r"10\.99\.[\d.]+": "LEASE",
    r"\d+\.\d+\.\d+\.\d+": "ADDRESS",
    r"[a-z]+-[a-z]{6}\.(example|test)": "DOMAIN",
    r"svc-[a-z]{6}": "SERVICE",
    r"ws-\d+": "WORKSTATION",
    rf"({'|'.join(ROLES)})-\d+": "SERVER",
    r"\b[a-z]{6}-[a-z]+": "PROGRAM",
    r"\b[a-z]+\.([bdfgklmnprstvz][aeiou]){3}\b": "PERSON",
    r"\b([bdfgklmnprstvzBDFGKLMNPRSTVZ][aeiou]){3}\b": "WORD",
    r"\w+/\d\.\d+": "CLIENT",
    r"m\d{8}": "MESSAGE",
}
AMOUNTS = ("bytes", "files")
# These say that the attack happened, which no harmless record can.
EVIDENCE = ("no known flaw explains, then ran", "a VPN login that was not theirs")


@cache
def days():
    """Each is a story, its records, and those of the background alone, without the look-alike stories."""
    found = []
    for task, tell in STORIES.items():
        for seed in range(10):
            company = Company(f"{task} {seed}")
            story = Story(company, real=seed > 1, reach=seed % 3)
            tell(story)
            earlier = {record.id for record in company.records}
            write_noise(story, ROUNDS)
            rest = [record for record in company.records if record.id not in earlier and record.source != "intel"]
            found.append((story, list(map(fields_of, story.records.values())), list(map(fields_of, rest))))
    return found


def fields_of(record):
    return json.loads(record.line) | {"id": record.source}


@cache
def without_names(text):
    for pattern, kind in NAMES.items():
        text = re.sub(pattern, kind, text)
    return text


def form_of(record):
    """Its fields in order, with a kind in place of each name. A label is evidence, and the rest is drawn at random."""
    blank = ("time", "label", "subject", "status", *AMOUNTS)
    return tuple((name, "" if name in blank else without_names(str(value))) for name, value in record.items())


def by_form(which):
    found = defaultdict(list)
    for day in days():
        for record in day[which]:
            found[form_of(record)].append(record)
    return found


def test_every_form_of_a_story_s_records_is_in_the_background_too():
    alone = by_form(1).keys() - by_form(2).keys()
    assert [form for form in alone if not any(phrase in str(form) for phrase in EVIDENCE)] == []


def test_each_day_s_background_has_every_kind_of_event_that_its_story_has():
    for _, told, rest in days():
        kinds = [{(each["id"], each.get("event"), tuple(each)) for each in records} for records in (told, rest)]
        assert kinds[0] <= kinds[1]


@pytest.mark.parametrize("field", AMOUNTS)
def test_amounts_are_as_large_and_as_round_as_the_background_s(field):
    told, rest = by_form(1), by_form(2)
    compared = 0
    for form, records in told.items():
        ours, theirs = ([each[field] for each in some if each.get(field)] for some in (records, rest[form]))
        if len(ours) >= 10:
            compared += 1
            auc = roc_auc_score([1] * len(ours) + [0] * len(theirs), ours + theirs)
            assert abs(auc - 0.5) < 1 / math.sqrt(len(ours)), form  # Over three standard errors.
            assert fmean(amount % 10 == 0 for amount in theirs) < 0.2, form
    assert compared >= 3


def test_a_story_s_tickets_are_as_long_as_others_and_its_service_accounts_log_in_alike():
    told, rest = ([each for day in days() for each in day[which]] for which in (1, 2))
    lengths = [fmean(len(each["work"]) for each in some if "work" in each) for some in (told, rest)]
    assert lengths[0] == pytest.approx(lengths[1], rel=0.2)
    by_hand = [
        fmean(each["kind"] == "interactive" for each in some if "kind" in each and each["user"].startswith("svc-"))
        for some in (told, rest)
    ]
    assert by_hand[0] == pytest.approx(by_hand[1], abs=0.2)


def test_the_background_shows_no_break_in_and_takes_the_attacker_no_further():
    for story, _, rest in days():
        hosts, accounts = story.harm.hosts, story.harm.accounts
        for record in rest:
            if "crashed" in record.get("detail", ""):
                assert record["host"] in story.company.servers.keys() - hosts and "ran nothing" in record["detail"]
            if record.get("event") == "login":
                assert record["from"] not in hosts and not (record["user"] in accounts and record["to"] in hosts)
            if record.get("event") in ("files_read", "files_renamed", "credentials_read", "group_joined"):
                assert record["host"] not in hosts and record.get("account") not in accounts
