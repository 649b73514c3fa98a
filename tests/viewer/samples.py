"""Small run files of both formats."""

import json
from pathlib import Path

from arena.records import EpisodeRecord, Header, Step
from tests.records import threat


def episode(task="T02", seed=0, solved=True, **fields):
    usual = {
        "mode": "blind",
        "max_steps": 45,
        "score": 0.9999 if solved else 0.001,
        "stop_reason": "finished",
        "breakdown": {"threats": [threat(["T1496"], solved)], "damaged": [], "report": None},
        "steps": [Step(command="ps aux", stdout="PID", reward=0.05), Step(tool="finish", reward=float(solved))],
    }
    return EpisodeRecord(task_id=task, seed=seed, solved=solved, **usual | fields)


def save(
    name,
    records,
    model=None,
    suite=None,
    generators="1",
    repeats=1,
    agent=None,
    started="2027-01-04T09:00Z",
    **settings,
):
    settings = {"mode": "blind", "max_steps": 45, "clock": "steps"} | settings
    played = {name: settings[name] for name in ("mode", "max_steps", "clock")}
    records = [record.model_copy(update=played) for record in records]
    path = Path("runs", name)
    versions = {"generators": generators}
    header = Header(
        format=1,
        agent=agent or path.stem,
        model=model,
        suite=suite,
        repeats=repeats,
        settings=settings,
        versions=versions,
        started=started,
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{line.model_dump_json()}\n" for line in (header, *records)))
    return path


def save_repeats(name, cases):
    """For each seed, whether each of its repeats was solved."""
    played = [(seed, repeat, solved) for seed, each in enumerate(cases) for repeat, solved in enumerate(each, 1)]
    records = [episode(seed=seed, solved=bool(solved), repeat=repeat) for seed, repeat, solved in played]
    return save(name, records, repeats=max(map(len, cases)))


def their_task(task="T02", score=0.5, success=False, stop_reason="Max steps reached without neutralizing all threats"):
    step = dict.fromkeys(["thought", "error", "stdout", "stderr", "security_violation", "threats_count"])
    steps = [
        step | {"step": 1, "raw_response": "[COMMAND] ps", "command": "ps", "stdout": "PID", "reward": 0.05},
        step | {"step": 2, "command": "kill 17", "blocked": True, "error": "Not the server.", "reward": -1.0},
    ]
    summary = {"time_taken": None, "stop_reason": stop_reason, "final_score": score, "success": success}
    return {"task": task, "model": "their/model", "max_steps": 25, "summary": summary, "steps": steps}


def save_theirs(name, *tasks):
    path = Path("runs", name)
    path.parent.mkdir(exist_ok=True)
    run = {"benchmark": "b", "model": "their/model", "timestamp": "2026-04-11T18:04:10.416673", "run_details": tasks}
    path.write_text(json.dumps(run, indent=4))
    return path
