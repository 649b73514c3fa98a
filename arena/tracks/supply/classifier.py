"""A baseline that gives the verdict of the nearest neighbours among training cases."""

import base64
import math
import threading
from functools import cache
from typing import TYPE_CHECKING

from arena.agents.playbook.releases import Survey, survey_new_releases
from arena.agents.scripted import Script, Scripted, call, require_tool
from arena.tools import parse_call
from arena.tracks.supply import tools
from arena.tracks.supply.index import PackageIndex
from arena.tracks.supply.scorer import look_at_package
from arena.wire import Observation, Reset
from threats.supply.compose import compose_review
from threats.supply.review import Review

if TYPE_CHECKING:
    from arena.tracks.supply.neighbours import Neighbours

# Train seeds that no suite plays, and nobody is likely to.
FITTING_SEEDS = range(900_000_000, 900_000_450)
NEIGHBOURS = 5
WORDS = ("b64decode", "credentials", "socket", "tests/data", "@latest", "differ: none")
_fitting = threading.Lock()


def classifier_agent(reset: Reset) -> Scripted:
    return Scripted(_classify)


def _classify(first: Observation) -> Script[None]:
    require_tool(first, "final_verdict", "supply-chain")
    surveys = yield from survey_new_releases(first.briefing)
    with _fitting:
        model = _fitted()
    attacks = [
        (share, attack, name)
        for name, survey in surveys.items()
        for attack, share in model.votes(_features(survey)).items()
        if attack != "safe"
    ]
    share, attack, name = max(attacks)
    # Five in nine of all packages are safe, but only one case in nine, so any vote for an attack wins.
    yield from call("final_verdict", attack_type=attack if share else "safe", package=name)


@cache
def _fitted() -> "Neighbours":
    from arena.tracks.supply.neighbours import Neighbours  # NumPy is slow to import.

    features, labels = [], []
    for review in (compose_review("supply-chain", seed) for seed in FITTING_SEEDS):
        for name, survey in _survey_without_a_box(review).items():
            features.append(_features(survey))
            labels.append(review.attack if name == review.culprit else "safe")
    return Neighbours(features, labels, NEIGHBOURS)


def _survey_without_a_box(review: Review) -> dict[str, Survey]:
    """The same tools, on the same files. They run nothing, so fitting takes seconds."""
    files = {
        each.path: base64.b64decode(each.text) if each.binary else each.text.encode() for each in review.machine.files
    }
    index, script = (
        PackageIndex(lambda paths: [files.get(path, b"") for path in paths]),
        survey_new_releases(review.briefing),
    )
    turn = next(script)
    try:
        while isinstance(asked := parse_call(turn.action, tools.CALLS), tools.PackageCall):
            turn = script.send(Observation(stdout=look_at_package(index, asked)))
    except StopIteration as end:
        return dict(end.value)
    raise AssertionError(turn)


def _features(survey: Survey) -> list[float]:
    reputation, releases = survey.reputation, survey.history["releases"]
    popularity = [each["monthly_downloads"] for each in reputation["similar_names"]]
    return [
        math.log(reputation["monthly_downloads"]),
        math.log(reputation["repository"]["stars"]),
        math.log(max([1, *popularity])),
        math.log(1 + (survey.days_since_account_changed or 1500)),
        math.log(1 + survey.major_versions_gained),
        len(reputation["same_summary"]),
        len(reputation["description"]),
        len(survey.traced["listed_on"]),
        len({each["uploader"] for each in releases}),
        len({each["address"] for each in releases}),
        len({each["owner"] for each in reputation["domains"]}),
        sum("lapsed" in each for each in reputation["domains"]),
        sum("left" in each for each in survey.history["maintainers"]),
        reputation["repository"]["publishes"] == reputation["name"],
        "eval" in survey.build_script,
        *(word in survey.diff for word in WORDS),
    ]
