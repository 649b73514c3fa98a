"""Builds a SOC incident from a task and a seed."""

from collections import defaultdict
from dataclasses import replace

from threats.draw import is_false_alarm
from threats.genomes.soc import SocGenome
from threats.machine import MINUTE, File, Machine
from threats.soc.company import Company
from threats.soc.events import Event
from threats.soc.incident import Incident, Indicator
from threats.soc.library import FOLDER, PAGE, path_of
from threats.soc.noise import ROUNDS, write_noise
from threats.soc.policy import truth_of
from threats.soc.solution import write_solution
from threats.soc.stories import STORIES
from threats.soc.story import Story
from threats.templating import render_file

USUAL_DECOYS = 2


def compose_incident(task_id: str, seed: int, genes: SocGenome | None = None) -> Incident:
    company = Company(f"{task_id} {seed}")
    draw, real = company.draw, not is_false_alarm(task_id, seed)
    ratings = {"telling": "malicious" if real else "clean", "mixed": None, "blank": "unknown"}
    story = Story(
        company, real=real, reach=genes.reach if genes else None, rated=ratings[genes.intel] if genes else None
    )
    STORIES[task_id](story)
    # Approved work that looks the same, so that a search for alarming events finds more than the incident.
    decoys = (task_id, draw.pick([other for other in STORIES if other != task_id]), task_id)
    for kind in decoys[: genes.decoys if genes else USUAL_DECOYS]:
        STORIES[kind](Story(company, real=False))
    rated = {"title": story.title, "sensor_rating": draw.pick(["low", "medium", "high"])}
    alert = company.write(Event("alert", {**rated, **story.alerted}), story.second + draw.number(MINUTE, 20 * MINUTE))
    write_noise(story, genes.noise if genes else ROUNDS)
    company.list_hosts_and_accounts()

    records, lines = company.records, defaultdict(list)
    for record in records:
        lines[record.source].append(record.line)
    files = [File(path_of(source), "".join(f"{line}\n" for line in lines[source])) for source in sorted(lines)]
    truth = truth_of(story)
    ending = f"It was {truth.category}, of {truth.severity} severity." if story.real else "It was a false alarm."
    return Incident(
        briefing=render_file("soc/briefing.txt.j2", {"alert": story.title, "folder": FOLDER, "page": PAGE}),
        machine=Machine(
            f"soc-{draw.number(1, 29):02}", f"10.30.{draw.number(0, 250)}.{draw.number(10, 250)}", tuple(files), ()
        ),
        solution=write_solution(story, lines, truth),
        story=" ".join([*(evidence.finding for evidence in story.evidence), ending]),
        records={record.id: record for record in records},
        names=company.names,
        evidence=tuple(story.evidence),
        indicators=tuple(
            Indicator(value, critical, company.intel[value]) for value, critical in story.indicators.items()
        ),
        truth=replace(truth, involved=truth.involved | {alert.id}),
    )
