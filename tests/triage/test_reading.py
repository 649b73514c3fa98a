import pytest

from tests.cases import generate
from tests.triage.support import story
from threats.triage.events import Event
from threats.triage.reading import CLEARING, read_aloud, verdicts
from threats.triage.stages import STAGES


def test_a_line_is_read_up_to_the_value_that_settles_it():
    lines = {
        "port_scan address=10.0.0.7 count=900": "L1 port_scan inside ok",
        "upload address=192.0.2.7 data=confidential megabytes=60": "L2 upload confidential 60 ok",
        "upload address=192.0.2.8 data=confidential megabytes=40": "L3 upload confidential 40 escalate",
        "process_start process=sync folder=temp signed=true": "L4 process_start true ok",
        "change_approved covers=process_start": "L5 change_approved process_start ok",
        "process_start process=sync folder=temp signed=false": "L6 process_start false temp approved",
    }
    window = [Event.model_validate(event) for event in story(*lines)]
    assert read_aloud(window, verdicts(window)).split(", ") == list(lines.values())


@pytest.mark.parametrize("task", STAGES)
def test_the_reading_leads_to_the_answer(task):
    for seed in range(100):
        case = generate(task, seed)
        [step] = case.solution
        readings = [reading.split() for reading in step.thought.split(", ")]
        assert all(words[-1] == "ok" for words in readings if words[-2] in CLEARING)
        called_for = [words[-1] for words in readings]
        order = ["escalate", "quarantine_host", "block_ip", "monitor"]
        assert next((action for action in order if action in called_for), "dismiss") == case.decision
