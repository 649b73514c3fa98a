import pytest

from tests.triage.support import RANSOM, story
from threats.triage.events import Event
from threats.triage.plausibility import flaws_in
from threats.triage.rules import RULES, truth_of

GUESSES = "login_failure address=192.0.2.7 count=5"
LOGIN = "login_success user=ivan address=192.0.2.7"
APPROVAL = "change_approved covers=files_renamed"
MACRO = "email_received user=ivan attachment=macro"
# The lines, the decision, the category, and which lines decide.
CASES = [
    (["files_renamed process=sync count=100"], "escalate", "ransomware", [0]),
    (["files_renamed process=sync count=99"], "dismiss", "benign", []),
    (["files_renamed process=sync count=50", "files_renamed process=agent count=50"], "escalate", "ransomware", [0, 1]),
    (
        ["files_renamed process=sync count=50", "files_renamed host=ws-12 process=sync count=50"],
        "dismiss",
        "benign",
        [],
    ),
    (["upload address=192.0.2.7 data=confidential megabytes=100"], "escalate", "data_exfiltration", [0]),
    (["upload address=192.0.2.7 data=internal megabytes=9999"], "dismiss", "benign", []),
    (["group_added user=ivan group=admins"], "escalate", "privilege_escalation", [0]),
    ([GUESSES, GUESSES, LOGIN], "escalate", "account_takeover", [2]),
    ([GUESSES, LOGIN, GUESSES], "block_ip", "brute_force", [0, 2]),
    (["login_failure address=10.0.0.7 count=500"], "dismiss", "benign", []),
    (["process_start process=sync folder=temp signed=false"], "quarantine_host", "malware_execution", [0]),
    (["process_start process=sync folder=system signed=false"], "dismiss", "benign", []),
    (["lolbin_use process=mshta parent=word"], "quarantine_host", "lolbin_abuse", [0]),
    (["lolbin_use process=mshta parent=services"], "dismiss", "benign", []),
    (["credential_read process=sync signed=false"], "quarantine_host", "credential_access", [0]),
    (["remote_exec user=ivan target=ws-12"], "quarantine_host", "lateral_movement", [0]),
    (["remote_exec user=ivan target=srv-12"], "dismiss", "benign", []),
    (["log_cleared user=ivan log=security"], "quarantine_host", "defence_evasion", [0]),
    (["connection address=192.0.2.7 reputation=unknown count=20"], "block_ip", "c2_beacon", [0]),
    (["connection address=192.0.2.7 reputation=good count=900"], "dismiss", "benign", []),
    (["port_scan address=192.0.2.7 count=100"], "block_ip", "reconnaissance", [0]),
    (["scheduled_task process=sync signed=false"], "monitor", "persistence", [0]),
    (["dns_query process=sync domain_age_days=29"], "monitor", "new_domain", [0]),
    (["dns_query process=sync domain_age_days=30"], "dismiss", "benign", []),
    (["usb_copy user=ivan data=confidential"], "monitor", "insider_risk", [0]),
    ([MACRO], "monitor", "phishing", [0]),
    ([MACRO, "usb_copy user=ivan data=confidential"], "monitor", "insider_risk", [1, 0]),
    ([MACRO, RANSOM], "escalate", "ransomware", [1]),
    ([APPROVAL, RANSOM], "dismiss", "benign", [0]),
    ([APPROVAL, RANSOM, MACRO], "monitor", "phishing", [2]),
    ([RANSOM, APPROVAL], "escalate", "ransomware", [0]),
    ([f"{APPROVAL} host=ws-12", RANSOM], "escalate", "ransomware", [1]),
    (["change_approved covers=upload", RANSOM], "escalate", "ransomware", [1]),
]


def events_of(lines):
    return [Event.model_validate(event) for event in story(*lines)]


@pytest.mark.parametrize(("lines", "decision", "category", "deciding"), CASES)
def test_the_truth_of(lines, decision, category, deciding):
    events = events_of(lines)
    truth = truth_of(events)
    assert list(flaws_in(events)) == []
    assert (truth.decision, truth.category, truth.lines) == (decision, category, [events[at] for at in deciding])


def test_every_rule_has_a_case():
    assert {category for _, _, category, _ in CASES} == {"benign", *(rule.category for rule in RULES)}


@pytest.mark.parametrize(
    ("lines", "flaw"),
    [
        (["upload address=10.0.0.7 data=confidential megabytes=500"], "internal address"),
        (["lolbin_use parent=word"], "lolbin_use needs process"),
        (["lolbin_use process=viewer parent=word"], "the processes of lolbin_use"),
        ([f"{RANSOM} user=ivan"], "files_renamed has no user"),
        (["remote_exec user=ivan target=ws-11"], "not remote from itself"),
        ([f"{MACRO} host=srv-11"], "on a workstation"),
        ([APPROVAL], "approvals alone"),
        (["change_approved covers=change_approved", RANSOM], "not another approval"),
        (
            [f"connection address=192.0.2.7 reputation={each} count=1" for each in ("good", "bad")],
            "differ in reputation",
        ),
    ],
)
def test_it_could_not_have_happened(lines, flaw):
    [found] = flaws_in(events_of(lines))
    assert flaw in found
