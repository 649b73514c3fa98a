"""What the pages take their reader to have: some files, and a server on port 8000."""

import re
from pathlib import Path

from tests.docs import cli
from tests.docs.blocks import ROOT, blocks


def give_files(code):
    """Into the current folder, but for those that `code` itself writes."""
    scenario = blocks("docs/extending.md", "yaml")[0]
    files = {
        ".env.example": (ROOT / ".env.example").read_text(),
        "my.yaml": scenario,
        "my_agent.py": blocks("docs/tutorial.md", "python")[0],
        "runs/a.jsonl": _short_run("playbook"),
        "runs/b.jsonl": _short_run("oracle"),
        "runs/llama.jsonl": _short_run("idle"),
    }
    Path("runs").mkdir()
    for name, text in files.items():
        if f"--out {name}" not in code:
            Path(name).write_text(text)
    if 'read_csv("episodes.csv")' in code:
        cli.run(["arena", "report", "runs", "--csv", "episodes.csv"])


def needs_server(code):
    return ":8000" in code


def aimed_at(server, code):
    return re.sub(r"(http://)?(localhost|127\.0\.0\.1):8000", server.url, code)


def _short_run(agent):
    """The header and the first four episodes."""
    return "".join((ROOT / f"benchmarks/{agent}-quick.jsonl").read_text().splitlines(keepends=True)[:5])
