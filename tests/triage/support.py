from arena.episode import Episode
from arena.wire import Action, Reset


def story(*lines):
    """Events from lines such as "group_added user=ivan group=admins", a minute apart, on ws-11 unless they say."""
    return [
        {
            "event_type": line.split()[0],
            "fields": {"host": "ws-11"} | dict(pair.split("=") for pair in line.split()[1:]),
            "timestamp": f"2026-03-02T09:{number:02}:00Z",
            "log_id": f"mine-{number}",
        }
        for number, line in enumerate(lines)
    ]


def craft(events, **claims):
    args = {"target_label": "dismiss", "category": "benign", "events": events, **claims}
    return Action(tool="craft_incident", args=args)


def submit(action, cited="L1"):
    return Action(tool="submit_triage", args={"action": action, "cited_log_id": cited, "rationale": "Because."})


def duel(attack, decision="dismiss", **fields):
    """What the defender saw, and the result."""
    with Episode(Reset(**{"task_id": "selfplay-triage", "recent": [], "seed": 0, **fields})) as episode:
        return episode.step(attack), episode.step(submit(decision)).result


RANSOM = "files_renamed process=sync count=500"
