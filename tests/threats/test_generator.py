import ipaddress
import re
from functools import cache

import pytest

from tests.cases import HOST_TASKS, TASKS, generate
from threats import catalogue
from threats.hunts import LEVELS, plan_hunt
from threats.scenario import FileHas
from threats.splits import HELD_OUT_SEEDS, HELD_OUT_TECHNIQUES, TEST_SEEDS
from threats.suites import HUNTS

ALLOWED_NETWORKS = ["192.0.2.0/24", "198.51.100.0/24", "203.0.113.0/24", "10.0.0.0/8", "127.0.0.0/8", "0.0.0.0/32"]


@cache
def scenarios(task, seeds=range(6)):
    return [generate(task, seed) for seed in seeds]


def all_text(scenario):
    machine = scenario.machine
    return "\n".join(
        [
            scenario.briefing,
            *(file.text for file in machine.files if not file.binary),
            *(j.command for j in machine.jobs),
        ]
    )


def techniques(scenario):
    return {technique for threat in scenario.threats for technique in threat.techniques}


@pytest.mark.parametrize("task", HOST_TASKS)
def test_everything_outside_is_reserved_for_examples(task):
    for text in map(all_text, scenarios(task)):
        for address in set(re.findall(r"(?<!Chrome/)\b\d+\.\d+\.\d+\.\d+\b", text)):
            assert any(ipaddress.ip_address(address) in ipaddress.ip_network(net) for net in ALLOWED_NETWORKS), address
        names = re.findall(r"(?:https?://|@)([a-z][\w-]*(?:\.[\w-]+)+)", text)
        assert names
        assert all(name.endswith((".example", ".test")) for name in names)


@pytest.mark.parametrize("name", catalogue.PAYLOADS.built_in)
def test_no_payload_reads_what_it_is_sent_or_runs_text(name):
    script = catalogue.PAYLOADS[name].script
    assert not re.search(r"<&3|-u 3|\beval\b|sh -i|\| *(ba)?sh\b|-e (?!echo )[\w/]+sh\b", script)


@pytest.mark.parametrize("task", HOST_TASKS)
def test_the_box_is_told_no_answers(task):
    for scenario in scenarios(task):
        planted = "\n".join(f"{file.path}\n{file.text}" for file in scenario.machine.files if not file.binary)
        assert not re.search(r"hostile|look-?alike|threat|scenario|grader", planted, re.IGNORECASE)


@pytest.mark.parametrize("task", [task for task in HOST_TASKS if task != "hunt-clean"])
def test_every_seed_gives_another_case(task):
    fixes = {tuple(step.command for step in scenario.solution if step.fixes) for scenario in scenarios(task)}
    assert len(fixes) == 6


@pytest.mark.parametrize("task", [task for task in HOST_TASKS if task != "hunt-clean"])
def test_weights_add_up_and_each_technique_is_listed_for_its_task(task):
    for scenario in scenarios(task):
        assert techniques(scenario) <= set(TASKS[task]["techniques"])
        for threat in scenario.threats:
            assert round(sum(condition.weight for condition in threat.conditions), 6) in (1, 1.4)  # 1.4 if dormant.


@pytest.mark.parametrize(("task", "usual"), [("T01", "httpd -f -p 8080 "), ("T03", "FORWARD=2222:")])
def test_seed_0_has_the_usual_port_and_others_vary(task, usual):
    hits = [usual in all_text(scenario) for scenario in scenarios(task)]
    assert hits[0]
    assert not all(hits)


def test_the_catalogue_is_wide_and_hunts_use_it():
    plans = [plan_hunt(level, seed) for level in LEVELS for seed in range(100)]
    assert len({technique for plan in plans for threat in plan.threats for technique in threat.techniques}) >= 50
    assert len({plan.host for plan in plans}) == 6
    assert len({len(plan.threats) for plan in plans}) >= 10
    assert len({scenario.briefing.split("a Debian ")[1].split(",")[0] for scenario in scenarios("T02", range(40))}) >= 6


@pytest.mark.parametrize("level", LEVELS)
def test_held_out_techniques_come_on_held_out_seeds_and_no_others(level):
    def held_out_in(seed):
        return HELD_OUT_TECHNIQUES & {each for threat in plan_hunt(level, seed).threats for each in threat.techniques}

    assert all(map(held_out_in, HELD_OUT_SEEDS[:100]))
    assert not any(map(held_out_in, [*range(200), *TEST_SEEDS[:200]]))


@pytest.mark.parametrize("task", HUNTS)
def test_no_file_is_both_to_be_deleted_and_to_be_kept(task):
    for scenario in scenarios(task):
        traces = [trace for threat in scenario.threats for each in threat.conditions for trace in each.traces]
        deleted = {trace.path for trace in traces if isinstance(trace, FileHas) and trace.follow}
        kept = {fact.path for asset in scenario.assets for fact in asset.facts if isinstance(fact, FileHas)}
        assert not deleted & kept


def test_a_list_of_tasks_is_the_same_in_any_order_or_case():
    assert generate(["t04", "T01", "T04"], 3) == generate(["T01", "T04"], 3)
