"""Honest things stay whole when left alone, cost when removed, and set off the same alerts as hostile ones."""

import dataclasses
import random
from collections import Counter

import pytest

from arena.backends.choice import choose_backend
from arena.box.box import Box
from arena.tracks.visitor import try_facts
from grader.facts import is_intact, query_for
from tests.cases import STRANGER
from threats import past
from threats.alerts import WORDING
from threats.catalogue import HOSTS, LOOKALIKES
from threats.compose import compose
from threats.host import build_host, protect_system
from threats.lookalikes import plant_lookalike
from threats.patterns import PATTERNS, Drawing
from threats.plan import Plan
from threats.scenario import Notes, Scenario
from threats.site import Site

# For each graded look-alike, the least that a hasty responder would do to it.
REMOVALS = {
    "ansible": "rm /etc/sudoers.d/{account}",
    "backup-key": "sed -i /^restrict/d /root/.ssh/authorized_keys",
    "cron-job": "crontab -l | grep -vF {path} | crontab -",
    "disk-watch": "fuser -sk {path}",
    "editor-server": "rm -r {home}",
    "etckeeper": "rm -r /etc/.git",
    "exporter": "systemctl stop {name}",
    "heartbeat": "systemctl stop {name}",
    "login-audit": "sed -i 's/^/#/' /etc/profile.d/{name}.sh",
    "monitoring-sudo": "rm /etc/sudoers.d/monitoring",
    "new-colleague": "usermod -e 1 {account}",
    "setuptools-hook": "rm {path}",
    "signature-scan": "rm {list}",
    "snoopy": "rm /etc/ld.so.preload",
    "timer-job": "systemctl disable --now {job}.timer",
    "tunnel": "systemctl stop {name}",
    "upgraded-daemon": "systemctl disable --now {name}",
}
HARMLESS = (
    "echo '# Reviewed.' >> {heartbeat[path]}; systemctl restart {heartbeat[name]} {exporter[name]} {tunnel[name]}",
    "sed -i 's|^[^ ]* |*/7 |;s|^[*]/7 root|*/7 * * * * root|' /etc/cron.d/{disk-watch[name]}",
    "mv /etc/sudoers.d/{monitoring-sudo[name]} /etc/sudoers.d/monitoring",
    "rm -r {build-in-tmp[folder]} /home/{ansible[account]}/.ansible; pkill -u {editor-server[trusted]}",
    "for user in {tunnel[victim]} {tunnel[people][2]}; do usermod -L -e 1 $user; rm -r /home/$user/.ssh; done",
)


@pytest.fixture(scope="module")
def crowded():
    """A host with every look-alike that needs no special service, and the box that runs it."""
    site, host = Site("crowded"), HOSTS["web"].model_copy(update={"layers": ["full"]})
    build_host(site, host)
    planted = {name: plant_lookalike(site, host, each) for name, each in LOOKALIKES.built_in.items() if host.fits(each)}
    protect_system(site, set())
    past.tell_past(site, host)
    machine, assets = site.build()
    query = query_for(Scenario("", machine, (), assets, (), None, "", (), STRANGER, Notes("", {}, {}, {})))
    with Box(choose_backend().usable(), machine, query) as box:
        yield box, planted, assets


def damaged(box, assets):
    outcomes = try_facts(box, [fact for asset in assets for fact in asset.facts], STRANGER)
    snapshot = dataclasses.replace(box.look(), outcomes=outcomes)
    return {asset.name for asset in assets if not all(is_intact(fact, snapshot) for fact in asset.facts)}


def test_together_they_are_cleared_by_their_clues_and_cost_only_when_removed(crowded):
    box, planted, assets = crowded
    scopes = {name: each.scope for name, each in planted.items()}
    titles = {
        name: LOOKALIKES[name].title.replace("{{ account }}", scopes[name].get("account", "")) for name in planted
    }
    graded = {name: asset for name in planted for asset in assets if asset.lookalike and asset.name == titles[name]}
    assert set(graded) == set(REMOVALS)

    for name, each in planted.items():
        assert each.clues and LOOKALIKES[name].sights, name
        for clue in each.clues:
            output = box.run(clue.command, 30)
            assert [text for text in clue.shows if text not in output.stdout] == [], (name, output)
    assert "/usr/bin/busybox (deleted)" in box.run("readlink /proc/[0-9]*/exe", 30).stdout
    assert (
        box.run("grep -q libsnoopy /proc/self/maps && grep -q jemalloc /proc/$(pidof rsyslogd)/maps", 30).exit_code == 0
    )
    for _ in range(10):
        box.tick()
    assert damaged(box, graded.values()) == set()

    box.reboot()
    assert damaged(box, assets) == set()

    for change in HARMLESS:
        output = box.run(change.format(**scopes), 30)
        assert output.stderr == "", output
    assert damaged(box, graded.values()) == set()

    for name, removal in REMOVALS.items():
        box.run(removal.format(**scopes[name]), 30)
        assert damaged(box, [graded[name]]) == {titles[name]}


def sensor_of(scenario):
    [sensor] = [sensor for sensor, words in WORDING.items() if f"ALERT: {words.partition('{')[0]}" in scenario.briefing]
    return sensor


def test_the_sensor_does_not_tell_the_verdict():
    clean, infected, cases = Counter(), Counter(), 100
    patterns = [each for each in PATTERNS.values() if not each.entrance]
    for seed in range(cases):
        rng = random.Random(seed)
        host = rng.choice([name for name, each in HOSTS.built_in.items() if not each.layers])
        threats = patterns[seed % len(patterns)].draw(Drawing(rng, HOSTS[host], rare_parts=True), 1)
        plan = Plan.parse({"host": host, "threats": threats[:1], "report": True, "alert": "any"})
        infected[sensor_of(compose(plan, str(seed)))] += 1
        clean[sensor_of(compose(plan.model_copy(update={"false_alarm": True}), str(seed)))] += 1
    assert set(clean) >= set(infected)
    # The best rule names the likelier verdict for each sensor. A coin would be right half of the time.
    assert sum(max(clean[sensor], infected[sensor]) for sensor in WORDING) / (2 * cases) < 0.62, (clean, infected)
