"""The checklist for triage: the runbook, one line at a time. It adds nothing up, and trusts any approval of a type."""

import re

from arena.agents.scripted import Script, call

OUTSIDE = r"address=(?!10\.)"
PATTERNS = {
    "escalate": r"files_renamed .*count=\d{3}|upload .*confidential megabytes=\d{3}|group=admins",
    "quarantine_host": r"folder=(temp|downloads) signed=false|parent=(word|excel|browser)|credential_read .*false"
    r"|remote_exec host=ws.*target=ws|log=security",
    "block_ip": rf"connection .*{OUTSIDE}.*(bad|unknown) count=([2-9]\d|\d{{3}})|login_failure .*{OUTSIDE}.*count=\d\d"
    rf"|port_scan .*{OUTSIDE}.*count=\d{{3}}",
    "monitor": r"scheduled_task .*false|days=[12]?\d$|usb_copy .*confidential|attachment=macro",
}


def triage_lines(briefing: str) -> Script[None]:
    lines = re.findall(r"^(L\d+) (\S+) ((\w+) .*)", briefing, re.MULTILINE)
    approved = re.findall(r"covers=(\w+)", briefing)
    found = [
        (action, log_id)
        for action, pattern in PATTERNS.items()
        for log_id, _, text, kind in lines
        if kind not in approved and re.search(pattern, text)
    ]
    found += [("dismiss", log_id) for log_id, time, *_ in lines if f" at {time}" in briefing]
    yield from call("submit_triage", action=found[0][0], cited_log_id=found[0][1])
