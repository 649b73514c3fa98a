"""The Python blocks, each by itself, and the examples that need no extra."""

import re
import runpy
import sys
from contextlib import nullcontext
from unittest.mock import create_autospec

import pytest

from arena.pool import local_pool
from tests.cli.programs import call
from tests.docs.blocks import ROOT
from tests.docs.pages import each_block
from tests.docs.reader import aimed_at, give_files, needs_server


@each_block("python")
def test_block(code, start_server, monkeypatch, capsys):
    give_files(code)
    if needs_server(code):
        code = aimed_at(start_server(), code)
    if "ray_pool" in code:  # No cluster is started. Its arguments are checked, and the rest runs on the local pool.
        pytest.importorskip("ray", reason="`scripts/test --extras` installs it")
        from arena.pool import cluster

        stand_in = create_autospec(cluster.ray_pool, return_value=nullcontext(local_pool()))
        monkeypatch.setattr(cluster, "ray_pool", stand_in)
    exec(code, {"__name__": "__main__"})
    assert "print(" not in code or capsys.readouterr().out.strip()


def test_the_plain_loop(capsys):
    runpy.run_path(str(ROOT / "examples/plain_loop.py"), run_name="__main__")
    played = re.findall(r"(\S+) seed \d: reward (\S+), score 0\.\d+, solved", capsys.readouterr().out)
    assert [task for task, _ in played] == ["triage-1"] * 2 + ["hunt-easy"] * 2
    assert "-0.10" not in [reward for _, reward in played[:2]]  # What a malformed triage answer earns.
    assert [reward for _, reward in played[2:]] == ["0.00"] * 2  # A bonus for `ps aux` does not last.


def test_the_mcp_client():
    shown = call([sys.executable, ROOT / "examples/mcp_client.py"]).stdout
    assert "This episode's tools: run_command, finish." in shown
    assert "/sbin/init" in shown and "[run_command: reward 0.0]" in shown
    assert '"stop_reason":"finished"' in shown
