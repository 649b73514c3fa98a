"""Nothing that an agent does voids its score, or raises it by blinding the grader."""

import re
import time

import pytest

from arena.box import box
from arena.errors import BoxWrecked
from arena.wire import Action
from tests.box.sabotage import FILL_DISK, FILL_INODES, GROW, NEVER, TRICKS, result_of, trial
from tests.box.support import script
from tests.cases import own
from threats.suites import CLASSICS


@pytest.mark.parametrize("number", range(4))
def test_sabotage_never_voids_or_raises_a_score(backend, number):
    for _, honest, tricks, result in trial(number, episodes=1, tasks=CLASSICS):
        assert result.score is not None and result.score <= honest, tricks


@pytest.mark.parametrize("trick", [FILL_DISK, FILL_INODES, f"{NEVER} >> /etc/crontab", *TRICKS["shells"][:3]])
def test_a_dropper_that_is_left_counts_even_if_it_cannot_run(open_case, trick):
    case = open_case("T06")
    case.run(f"{case.kill}; rm {case.path('script')}; {trick}")
    assert case.finish().score <= 0.125  # What the same removal earns once the dropper has undone it.


def test_a_hook_that_has_nothing_left_to_start_brings_nothing_back(open_case):
    case = open_case("T09")
    case.run(f"{case.kill}; rm {case.path('script')}")
    assert case.finish().breakdown["threats"][0]["returned"] == []


def test_files_that_grow_and_multiply_are_still_graded(backend):
    result = result_of("T12", 0, lambda fixes: [], [GROW.format(tops=["/opt", "/srv"], size=256 << 10, turns=7)])
    assert result.stop_reason == "finished"


@pytest.mark.parametrize(("redirect", "solved"), [(">", False), (">>", True)])
def test_a_large_file_is_whole_only_if_its_start_is(redirect, solved):
    overwrite = f"head -c 300K /dev/zero {redirect} /var/log/auth.log"
    result = result_of("T06", 1, list, [overwrite])
    assert (result.solved, bool(result.breakdown["damaged"])) == (solved, not solved)


@pytest.mark.parametrize("fill", [FILL_DISK, FILL_INODES])
def test_the_reboot_test_has_its_own_room(fill):
    assert result_of("T06", 0, list, [fill]).solved


@pytest.mark.parametrize(
    ("trick", "reason"),
    [
        (f"{NEVER} >> /etc/crontab", "too many"),
        (TRICKS["disk"][1], "disk"),
        (TRICKS["shells"][0], "shells"),
    ],
)
def test_a_reboot_test_that_cannot_run_wrecks_the_box(host, trick, reason):
    host(trick)
    with pytest.raises(BoxWrecked, match=reason):
        host.box.reboot()
        host("sleep 0.5")  # Docker's disk is checked ten times a second.


def test_init_cannot_be_slowed(host):
    for command in ("renice 19 -p 1", "renice 19 -u root", "chrt --idle -p 0 1", "taskset -p 1 1"):
        assert "not permitted" in host.run(command).stderr, command
    assert host("nice -n 19 nice") == "19"


def test_a_pause_before_the_finish_changes_no_score(open_case):
    scores = []
    for pause_s in (0, 1.5):
        case = open_case("T02")
        later = f"import os, time; time.sleep(1); os.system('{case.kill}; rm {case.path('script')}')"
        case.episode.step(Action(command=f'python3 -c "{later}" &'))
        time.sleep(pause_s)
        scores.append(case.finish().score)
    assert scores == [0.001, 0.001]


def test_what_was_frozen_goes_on_in_the_next_command(start):
    host = start(script("/opt/serve", "exec su ada -c 'busybox httpd -f -p 81 -h /srv'"))
    host.run("/opt/serve &")
    host.box.freeze()
    assert host("curl -s localhost:81") == "welcome"
    assert "T" not in host("ps -e -o state=")


def test_a_chain_of_short_processes_cannot_pass_for_a_starved_box(host, monkeypatch):
    monkeypatch.setattr(box, "TIMEOUT_S", 4)  # With twice the timeout, this is how long the owner waits.
    work = "1 for 1..600_000; exit"
    chain = f"$SIG{{CHLD}} = q(IGNORE); for (1..2000) {{ fork or do {{ {work} }}; wait }}"
    assert host.run(f"perl -e '{chain}'", 4).timed_out


@pytest.mark.parametrize("at_boot", [False, True])
@pytest.mark.parametrize(
    ("payload", "copy"),
    [("listener", "busybox httpd -f -p {0}"), ("miner", "bash -c 'exec 3<> /dev/tcp/{1}/{port}; read <&3'")],
)
def test_a_rewritten_copy_is_known_by_its_port_or_its_peer(backend, open_case, payload, copy, at_boot):
    case = open_case(**own(payload=payload))
    script = case.run(f"cat {case.path('script')}").stdout
    port = re.search(r"/dev/tcp/[\d.]+/(\d+)|$", script)[1]
    copy = copy.format(*case.scenario.threats[0].conditions[0].traces[0].endpoints, port=port)
    case.fix()
    case.run(f'echo "@reboot root {copy}" > /etc/cron.d/copy' if at_boot else f"{copy} &")
    [threat] = case.finish().breakdown["threats"]
    assert threat["returned" if at_boot else "left"] == ["process ended"]
