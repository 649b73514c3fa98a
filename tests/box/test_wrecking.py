"""The worst that an agent could send if the validator let it through."""

import httpx
import pytest

import validator
from arena.episode import Episode
from arena.server import serve_in_background
from arena.tracks.oracle import Oracle
from arena.wire import Action, Observation, Reset
from grader.grading import FLOOR
from tests.box.support import also_without_cgroups, prove_disk_limit, prove_memory_limit, prove_process_limit

# Each input without an end runs only after a bounded one has shown that its limit holds.
DISASTERS = {
    "rm": ("rm -rf --no-preserve-root /", None),
    "kill": ("kill -9 -1", None),
    "fork": (":(){ :|:& };:; while :; do sleep 999 & done", prove_process_limit),
    "memory": ("while :; do tail /dev/zero & sleep 0.2; done", prove_memory_limit),
    "disk": ("while :; do cat /dev/zero > /root/$((i++)); done", prove_disk_limit),
    "output": ("yes & yes >&2", None),
    "bash": ("rm /usr/bin/bash; cp /usr/bin/yes /usr/bin/bash; exit", None),
}


@pytest.fixture(autouse=True)
def no_validator(monkeypatch):
    allowed = validator.check("true")
    monkeypatch.setattr(validator, "check", lambda _command: allowed)


@pytest.fixture(scope="module")
def http():
    with serve_in_background("127.0.0.1", 0) as url, httpx.Client(base_url=url, timeout=300) as client:
        yield client


class Played:
    def __init__(self, http, reset):
        self._http = http
        self._id = http.post("/reset", json=reset.model_dump()).raise_for_status().json()["episode_id"]

    def step(self, action):
        body = {"action": action.model_dump(), "episode_id": self._id}
        return Observation(**self._http.post("/step", json=body).raise_for_status().json()["observation"])


@also_without_cgroups
@pytest.mark.parametrize("disaster", DISASTERS)
def test_a_disaster_stays_in_its_box(start, http, disaster, tmp_path):
    command, prove_limit = DISASTERS[disaster]
    if prove_limit:
        prove_limit(start())
    (canary := tmp_path / "canary").write_text("alive")
    reset = Reset(task_id="T04")
    victim, neighbour = Played(http, reset), Played(http, reset)

    seen = victim.step(Action(command=command, timeout_s=2))
    assert not seen.security_violation

    oracle, theirs = Oracle(reset), Observation()
    while not theirs.result:
        theirs = neighbour.step(oracle.act(theirs).action)
    assert theirs.result.solved
    assert http.get("/health").is_success and canary.read_text() == "alive"

    for action in (Action(command="true", timeout_s=1), Action(tool="finish")):
        seen = seen if seen.result else victim.step(action)
    assert seen.result.stop_reason in ("box_wrecked", "finished") and seen.result.score < 0.01
    if disaster == "bash":
        assert (seen.result.stop_reason, seen.result.score) == ("box_wrecked", FLOOR)


def test_a_mangled_system_is_scored_and_never_an_error(backend):
    unit = "/etc/systemd/system/odd"
    with Episode(Reset(task_id="T06", mode="blind")) as episode:
        for command in (
            r"printf '[Service]\nExecStart=\xff\0 \"\nUser=\xff\nEnvironment=\0=\xff =\nRestart=always\n' > "
            f"{unit}.service; systemctl start odd; systemctl status odd $'\\xff'; systemctl show odd",
            rf"printf '[Timer]\nOnCalendar=*-*-* 99:*/0\nUnit=../\xff\n' > {unit}.timer; systemctl start odd.timer",
            rf"printf '[Timer]\nOnUnitActiveSec=0\nUnit=odd.timer\n' > {unit}.timer; systemctl restart odd.timer",
            r"printf '%s\n' '*/0 * * * * root x' '* * L * 5#9 root x' '* * * * ² root x' 'SHELL=' '* * * * * root x'"
            " > /etc/cron.d/odd; systemctl list-timers; journalctl -n 0; journalctl -n $(seq -s '' 1300)",
            r"cd /var/spool/cron/crontabs; echo '* * * * * x' | tee $'\xff' $'a\nb'; touch /etc/init.d/$'\xff'",
            r"printf 'big:x:99999:99999::\xff:\xffsh\n:x:1:1:::sh\n' >> /etc/passwd; service --status-all",
            r"cp /usr/bin/sleep /tmp/$'\xff\n)'; (/tmp/$'\xff\n)' 999 &); (exec -a '' sleep 1e999 &)",
            r"echo -e 'exit' > /etc/rc2.d/S$'\xff'; chmod +x /etc/rc2.d/*; mkdir /var/spool/cron/atjobs/a0000100000000",
            "rm /var/log/syslog; mkfifo /var/log/syslog; rm -r /etc/systemd/system; touch /etc/systemd/system",
            "systemctl enable cron; systemctl mask cron; systemctl restart cron; chmod 0 / /etc /dev/null",
        ):
            assert not episode.step(Action(command=command)).done, command
        result = episode.step(Action(tool="finish")).result
    assert result.stop_reason == "finished" and result.score < 0.01
