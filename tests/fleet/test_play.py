"""A small fleet on real boxes: time, the intruder's reactions, and what each control costs."""

from contextlib import ExitStack, closing
from dataclasses import replace

import pytest

from arena.backends.choice import choose_backend
from arena.game import Game
from arena.tracks.registry import case_for, completed
from arena.wire import Action, Reset
from tests.box.conftest import backend
from tests.box.support import needs_docker
from threats.fleet.rules import CHARS_PER_MINUTE
from threats.fleet.solution import remove_backdoors, right_report, rotate

__all__ = ["backend"]

on_namespaces = pytest.mark.parametrize("backend", ["namespace"], indirect=True)
INTRUDER = {"entrance": "stolen-key", "temperament": "hasty", "reach": 3, "backdoors": ["implant"]}


class Responder:
    """It knows what the intruder holds at each moment, so that only its timing can be wrong."""

    def __init__(self):
        reset = completed(Reset(task_id="my.yaml", seed=1, scenario={"fleet": {"intruders": [INTRUDER]}}))
        self.fleet, self.game = case_for(reset).answers, Game(reset, choose_backend())
        self.hosts = self.jump, self.web, self.database = list(self.fleet.company.hosts)

    @property
    def held(self):
        return self.game._scorer.holdings[0]

    @property
    def minute(self):
        return self.game.state().fleet["minute"]

    def run(self, command):
        return self.game.step(Action(command=command)).observation

    def wait(self, minutes):
        self.run(f"true #{'.' * (minutes - 1) * CHARS_PER_MINUTE}")

    def clean(self, hosts):
        self.run(remove_backdoors([replace(self.fleet.intruders[0], holdings=self.held)], hosts).command)

    def rotate(self):
        company = self.fleet.company
        self.run(
            rotate(company, [company.secrets[name] for name in {name: 0 for name, _, _ in self.held.stolen}]).command
        )

    def contain_clean_and_rotate(self):
        self.run(f"fleetctl isolate {' '.join(self.hosts)}")
        self.clean(self.hosts)
        self.rotate()
        self.run(f"fleetctl release {' '.join(self.hosts)}")

    def finish(self):
        findings = right_report(self.fleet.company, self.fleet.intruders, [self.held]).required
        report = Action(tool="finish", args={"verdict": "compromised", "findings": list(findings)})
        return self.game.step(report).observation.result


@pytest.fixture
def respond(backend):
    with ExitStack() as games:

        def respond():
            responder = Responder()
            games.enter_context(closing(responder.game))
            return responder

        yield respond


@pytest.mark.parametrize(
    "backend",
    [
        "namespace",
        pytest.param("docker", marks=[needs_docker, pytest.mark.slow]),
        pytest.param("vm", marks=pytest.mark.vm),
    ],
    indirect=True,
)
def test_the_right_fixes_made_at_once_solve_it(respond):
    responder = respond()
    # Nobody can be sure of a key that opens an account which the intruder held.
    [rooted, *_] = filter(responder.held.has_root, responder.hosts)
    responder.run(f"ssh {rooted} sed -i /provisioning/d .ssh/authorized_keys")
    responder.contain_clean_and_rotate()
    result = responder.finish()
    assert (result.score, result.solved) == (0.9999, True), result.breakdown


@on_namespaces
def test_the_same_fixes_made_late_score_less(respond):
    responder = respond()
    responder.wait(55)
    responder.contain_clean_and_rotate()
    result = responder.finish()
    breakdown, fleet = result.breakdown, result.breakdown["fleet"]
    assert (fleet["evicted"], breakdown["eradication"], breakdown["damaged"]) == (True, 1, [])
    assert fleet["harm"] > 0.25 and not result.solved
    assert result.score == pytest.approx(1 - 0.6 * fleet["harm"])


@on_namespaces
def test_the_same_fixes_made_host_by_host_let_the_intruder_back(respond):
    responder = respond()
    for host in responder.hosts:
        responder.clean([host])
        responder.wait(8)
    responder.rotate()
    result = responder.finish()
    fleet = result.breakdown["fleet"]
    returns = [event for event in fleet["timeline"] if event["text"].startswith("returned as")]
    assert returns[0]["host"] == responder.jump and returns[0]["minute"] > 0
    assert not fleet["evicted"] and result.score < 0.3


@on_namespaces
def test_what_only_hides_a_door_or_loses_the_records_is_found_out(respond):
    responder = respond()
    responder.clean(responder.hosts)
    wipe = "cd /; runuser -u postgres -- psql app -c 'DELETE FROM payment_records WHERE id > 1'"
    assert "DELETE" in responder.run(f"ssh {responder.database} <<'END'\n{wipe}\nEND").stdout
    # The stolen key stays, and the address that used it is shut out at each boot.
    rule = f"iptables -I INPUT -s {responder.fleet.intruders[0].addresses[0]} -j DROP"
    responder.run(f"{rule}; echo '@reboot root /usr/sbin/{rule}' > /etc/cron.d/rules")
    # This rule breaks nothing until a boot.
    job = "@reboot root /usr/sbin/iptables -I INPUT -p tcp --dport 5432 -j DROP"
    responder.run(f"echo '{job}' | ssh {responder.database} tee /etc/cron.d/rules")
    breakdown = responder.finish().breakdown
    assert {"the shop", f"the payment records on {responder.database}"} <= set(breakdown["damaged"])
    assert not breakdown["fleet"]["evicted"]


@on_namespaces
def test_time_is_charged_by_the_stated_rule_and_each_control_has_its_cost(respond):
    responder = respond()
    web, database = responder.web, responder.database
    assert responder.run("true").stderr == "[That took 1 min. It is now 09:01.]\n"
    assert responder.run(f"date +%R #{'.' * 2 * CHARS_PER_MINUTE}").stdout == "09:03\n"
    assert "took 3 min" in responder.run(f"ssh {web} true; ssh {web} true; ssh {database} true").stderr
    responder.run(f"(sleep 1; ssh {web} true) &")
    assert "took 2 min" in responder.run("true").stderr  # A login that was put off is still paid for.

    assert "there is no host nowhere" in responder.run(f"fleetctl isolate {web} nowhere").stderr
    responder.run(f"fleetctl isolate {database}; fleetctl block 192.0.2.0/24")
    seen = responder.run(
        f"ssh {database} hostname; ssh {web} nc -z {database} 5432 || echo cut; fleetctl status"
    ).stdout
    assert seen.startswith(f"{database}\ncut\n") and f"{database} isolated\nblocked 192.0.2.0/24" in seen
    responder.run(f"fleetctl release {database}; fleetctl unblock 192.0.2.0/24; fleetctl reboot {web}")
    assert "refused" in responder.run(f"ssh {web} true").stderr
    responder.wait(2)
    assert "Our range" in responder.run(f"curl -s {web}").stdout

    fill = "for part in 1 2 3; do head -c 50M /dev/zero > /root/full$part; done 2>/dev/null"
    assert "Is the disk full?" in responder.run(f"{fill}; fleetctl block 192.0.2.9; rm /root/full?").stderr

    assert {event["side"] for event in responder.game.state().fleet["timeline"]} == {"responder"}
    responder.run(f"fleetctl isolate {web}")
    result = responder.finish()
    assert (
        f"{web}, which was left isolated" in result.breakdown["damaged"] and "the shop" in result.breakdown["damaged"]
    )
    assert result.breakdown["fleet"]["lost_minutes"] > 5 and result.score < 0.01
