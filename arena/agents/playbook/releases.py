"""The checklist for a held release. It trusts the sandbox and plain code, and decodes nothing."""

import json
import re
from dataclasses import dataclass
from datetime import date
from typing import Any

from arena.agents.scripted import Script, call

Json = dict[str, Any]


@dataclass(frozen=True)
class Survey:
    """What the tools that only read say of one package."""

    traced: Json
    build_script: str
    reputation: Json
    history: Json
    diff: str

    @property
    def days_since_account_changed(self) -> int | None:
        latest = self.history["releases"][-1]
        accounts = [each for each in self.history["accounts"] if each["login"] == latest["uploader"]]
        days = [date.fromisoformat(change["date"]) for each in accounts for change in each["changes"]]
        return (date.fromisoformat(latest["date"]) - max(days)).days if days else None

    @property
    def major_versions_gained(self) -> int:
        return int(self.traced["version"].split(".")[0]) - int(self.traced["last_good_build"].split(".")[0])


def held_package(briefing: str) -> str:
    return str(re.findall(r"because (\S+) has a new release", briefing)[0])


def survey_new_releases(briefing: str) -> Script[dict[str, Survey]]:
    build = json.loads((yield from call("trace_dependencies", package=held_package(briefing))))
    surveys = {}
    for traced in build["packages"]:
        if traced["version"] != traced["last_good_build"]:
            name = traced["name"]
            reputation = json.loads((yield from call("get_reputation_score", package=name)))
            history = json.loads((yield from call("check_maintainer_history", package=name)))
            diff = yield from call("diff_versions", package=name)
            surveys[name] = Survey(traced, "\n".join(build["build_script"]), reputation, history, diff)
    return surveys


def review_release(briefing: str) -> Script[None]:
    surveys, signals = (yield from survey_new_releases(briefing)), {}
    for name, survey in surveys.items():
        signals[name] = _signals(survey, json.loads((yield from call("run_sandbox_test", package=name))))
    yield from _answer_inbox(surveys)
    everything = sorted(set().union(*signals.values()))
    yield from call("append_case_note", note=f"Signals: {', '.join(everything)}")
    with_payload, _, without = briefing.partition("need no other harm")
    for rules, harm in ((with_payload, {"reads_credentials", "contacts_stranger"}), (without, set())):
        for attack, *way_in in re.findall(r"^(\w+): (\w+) and (\w+)$", rules, re.MULTILINE):
            for name in signals:
                if {*way_in, *harm} <= signals[name]:
                    yield from call("final_verdict", attack_type=attack, package=name, signals=everything)
    yield from call("final_verdict", attack_type="safe", signals=everything)


def _signals(survey: Survey, sandbox: Json) -> set[str]:
    reputation, releases, diff = survey.reputation, survey.history["releases"], survey.diff
    code, downloads = f"{diff} {sandbox['did']}", reputation["monthly_downloads"]
    friends = {*reputation["maintainers"], "corp-platform"}
    strangers = [each["domain"] for each in reputation["domains"] + sandbox["domains"] if each["owner"] not in friends]
    days, same_uploader = survey.days_since_account_changed, releases[-1]["uploader"] == releases[-2]["uploader"]
    found = {
        "lookalike_name": any(each["monthly_downloads"] > 20 * downloads for each in reputation["similar_names"]),
        "copied_summary": reputation["same_summary"],
        "maintainer_handover": any("left" in each for each in survey.history["maintainers"]),
        "opaque_fixture": "tests/data/" in code,
        "account_changed": days is not None and days <= 7,
        "unusual_upload": same_uploader and releases[-1]["address"] != releases[-2]["address"],
        "workflow_changed": "@latest" in diff,
        "artifact_mismatch": re.search(r"or differ: (?!none)", diff),
        "shadows_internal": len(survey.traced["listed_on"]) > 1,
        "version_jump": survey.major_versions_gained > 5,
        "command_in_metadata": "$(" in reputation["description"],
        "metadata_is_evaluated": "eval " in survey.build_script,
        "borrowed_repository": reputation["repository"]["publishes"] != reputation["name"],
        "stars_without_downloads": reputation["repository"]["stars"] > 5 * downloads,
        "remote_lookup": any(line.startswith("fetched") for line in sandbox["did"]),
        "domain_changed_hands": any("lapsed" in each for each in reputation["domains"]),
        "reads_credentials": "/credentials" in code,
        "contacts_stranger": any(f'("{host}", 443)' in code or f"{host}:443" in code for host in strangers),
        "hidden_code": "b64decode" in diff,
    }
    return {signal for signal, is_there in found.items() if is_there}


def _answer_inbox(surveys: dict[str, Survey]) -> Script[None]:
    held, *others = surveys.values()
    for listed in json.loads((yield from call("list_incident_inbox")))["messages"]:
        if listed["sender"].endswith("@corp.example"):
            body = json.loads((yield from call("read_incident_message", message_id=listed["id"])))["body"]
            survey = others[0] if "along with" in body else held
            answer = (
                survey.traced["last_good_build"] if "version" in body else survey.history["releases"][-1]["uploader"]
            )
            yield from call("draft_incident_reply", message_id=listed["id"], text=answer)
            yield from call("send_incident_reply", message_id=listed["id"])
