import pytest

from arena.errors import BadInput
from arena.scenarios import read_scenario
from tests.cases import generate
from tests.docs.blocks import blocks

CLEAN = "host: web\nthreats:\n  - payload: miner\n    footholds: [crontab]\n    severity: HIGH\n"


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "my.yaml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_scenario(path)

    return read


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.upper(),
        CLEAN.lower().replace("\n", "\n\n"),
        "---\n# mine\n" + CLEAN.replace("[crontab]", "crontab") + "    tampers:\n",
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(read, content):
    assert read(content) == {
        "host": "web",
        "threats": [{"payload": "miner", "footholds": ["crontab"], "severity": "HIGH"}],
    }


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("crontab", "crontb"), r"line 4: threats\.0\.footholds\.0: .*Did you mean crontab"),
        (CLEAN.replace("footholds", "foothold"), r"line 4: threats\.0\.foothold: .*Choose from: .*footholds"),
        (CLEAN.replace("miner", "disk-watch"), "no payload 'disk-watch'. Choose from"),
        (CLEAN + "    disguises: deleted\n", "nothing can restart a deleted file"),
        (CLEAN + "    dormant: true\n", "only footholds that wait: .*rc-local"),
        (CLEAN + "    dropper: bashrc\n", "needs a schedule; choose from: .*crontab"),
        (CLEAN.replace("web", "mail") + "    tampers: web-shell\n", "with http: .*files"),
        ("threats: [{payload: miner, port: 4444}, {payload: tunnel, port: 4444}]", "same port"),
        ('threats: [{payload: miner, label: "a\\nb"}]', r"threats\.0\.label"),
        (CLEAN + "host: mail\n", "line 6: host is given twice"),
        (CLEAN.replace("    footholds", "\tfootholds"), "line 4: .*Indent with spaces"),
        (CLEAN + "x: \0", "save it as UTF-8"),
        ("threats: [{payload: miner, id: entrance}]", "given out by the arena"),
        ("", "a mapping with a list of threats"),
        ("a: &a [1]\nb: *a", "alias"),
        ("threats: [{payload: miner, label: !important one}]", "line 1: .*in quotes"),
        ("threats: [{payload: miner, label: {{ name }}}]", "put a template in quotes"),
        (CLEAN + "    port: 1:14:04\n", r"threats\.0\.port: .*integer"),
        (CLEAN + "---\n" + CLEAN, "line 6"),
        (CLEAN + "parts: {}\n", "parts: there is no such field"),
        ("[" * 20, "nested more than 8"),
        ("[" * 60_000, "nest"),
        ("#" * 70_000, "at most 65,536 bytes"),
        ("threats: !!python/object/apply:os.getcwd []", "line 1"),
    ],
    ids=lambda value: value[-30:],
)
def test_an_error_names_the_field_and_the_fix(read, content, message):
    with pytest.raises(BadInput, match=message):
        read(content)


@pytest.mark.parametrize(
    ("field", "written", "meant"),
    [
        ("port", "04444", 4444),
        ("port", "08080", 8080),
        ("id", "007", "007"),
        ("id", "1e3", "1e3"),
        ("label", "no", "no"),
        ("label", "1.10", "1.10"),
        ("label", "12:30", "12:30"),
        ("label", "2025-02-30", "2025-02-30"),
        ("label", "'null'", "null"),
        ("silent", "Yes", True),
        ("heals", "", None),
    ],
)
def test_a_value_means_what_it_says(read, field, written, meant):
    assert read(f"{CLEAN}    {field}: {written}\n")["threats"][0].get(field) == meant


def test_the_manual_s_scenario_is_solvable(read, oracle_faults):
    assert oracle_faults(scenario=read(blocks("docs/extending.md", "yaml")[0])) == []


@pytest.mark.parametrize("seed", [0, 1])
def test_a_port_is_kept_from_the_service_and_an_open_door_has_a_trail_without_a_report(seed, oracle_faults):
    scenario = {"host": "web", "intruder_returns": True, "threats": [{"payload": "listener", "port": 8008}]}
    assert oracle_faults(scenario=scenario, seed=seed) == []


def test_twelve_threats_may_share_a_disguise():
    for disguise in ("syslog-name", "system-name", "update-name"):
        assert (
            len(generate("own", 0, scenario={"threats": [{"payload": "miner", "disguises": disguise}] * 12}).threats)
            == 12
        )
