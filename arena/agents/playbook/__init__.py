"""A responder's checklist as fixed rules. It sees only observations, and plays all tasks of a track alike."""

from arena.agents.playbook import access, entrance
from arena.agents.playbook.alerts import triage_alert
from arena.agents.playbook.fleet import clean_fleet
from arena.agents.playbook.lines import triage_lines
from arena.agents.playbook.notes import mention, read_notes
from arena.agents.playbook.programs import list_programs
from arena.agents.playbook.releases import review_release
from arena.agents.playbook.removal import remove_programs
from arena.agents.scripted import Script, Scripted, has_tool, report, run
from arena.wire import Observation


class Playbook(Scripted):
    def __init__(self) -> None:
        super().__init__(_respond)


def _respond(first: Observation) -> Script[None]:
    if has_tool(first, "submit_triage"):
        return triage_lines(first.briefing)
    if has_tool(first, "examine_alert"):
        return triage_alert(first.briefing, first.steps_left)
    if "fleetctl" in first.briefing:
        return clean_fleet()
    return review_release(first.briefing) if has_tool(first, "final_verdict") else _clean_host(first)


def _clean_host(first: Observation) -> Script[None]:
    notes = yield from read_notes(first.briefing)
    # Doors first, or the intruder plants again. Then programs, or they undo the rest.
    findings = yield from entrance.shut_out_intruders(notes)
    programs = yield from list_programs()
    known = "\n".join((yield from run("cat /etc/hosts", "Which outside addresses has an admin named?")))
    hostile = [program for program in programs if program.looks_bad and not mention(known, *program.addresses)]
    yield from remove_programs(hostile)
    findings += [finding for program in hostile for finding in (program.path, *program.addresses)]
    findings += yield from access.undo_changes()
    yield from report(findings)
