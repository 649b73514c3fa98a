"""Hints for a supply-chain review."""

import json

from arena.tracks.supply.debrief import carriers, verdict_of
from grader.supply import Marks
from threats.supply.signals import SIGNALS

# What to wonder about, the tool that answers it, and the signals that this shows.
LOOKS = (
    (
        "Is each package what it claims to be?",
        "get_reputation_score",
        "lookalike_name copied_summary command_in_metadata borrowed_repository stars_without_downloads "
        "domain_changed_hands",
    ),
    (
        "Who made each release, and was anything about that unusual?",
        "check_maintainer_history",
        "maintainer_handover account_changed unusual_upload version_jump",
    ),
    (
        "What comes in with this release, from where, and how does the build treat it?",
        "trace_dependencies",
        "shadows_internal metadata_is_evaluated",
    ),
    (
        "What is new in each release's code, and does it match its repository?",
        "diff_versions",
        "opaque_fixture workflow_changed artifact_mismatch remote_lookup hidden_code",
    ),
    (
        "What does each package really do? Code can hide that.",
        "run_sandbox_test",
        "reads_credentials contacts_stranger",
    ),
)


def supply_hints(marks: Marks) -> list[list[str]]:
    review, ladders = marks.dossier.review, []
    for nudge, tool, shown in LOOKS:
        if unseen := [name for name in shown.split() if name in review.signals.keys() - marks.dossier.signals]:
            places = {name: carriers(review, name) or [*review.carried][:1] for name in unseen}
            packages = dict.fromkeys(package for each in places.values() for package in each)
            calls = [f"{tool} {json.dumps({'package': package})}" for package in packages]
            told = [f"{name}, in {' and '.join(places[name])}: {SIGNALS[name]}." for name in unseen]
            where = f"Try {tool}, on the held package and on what it brings in. Decode whatever is encoded."
            ladders.append([nudge, where, "\n".join([*calls, *told])])
    ladders += [
        [
            "A colleague is waiting for an answer.",
            f"Read {each.message} with read_incident_message. "
            "The answer is in a package's history or in the build's lock file.",
            f"The answer is {each.answer}. Once an output has shown it, "
            "use draft_incident_reply and send_incident_reply.",
        ]
        for each in review.questions
        if each not in marks.answered
    ]
    if not marks.noted:
        note = json.dumps({"note": ", ".join(review.signals)})
        ladders.append(
            [
                "Keep a record of what you find.",
                "The case file must name at least two signals that you have seen.",
                f"append_case_note {note}",
            ]
        )
    verdict = [
        "Every signal also occurs where it is harmless. Does any one package have all that an attack needs?",
        "Hold each package's signals against the briefing's list. Most attacks need both a way in and harm.",
        f"{verdict_of(review)} Cite {', '.join(review.signals)}.",
    ]
    return [*ladders, verdict]
