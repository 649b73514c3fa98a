"""The real entry points, run as a user would."""

import subprocess
import sys
from pathlib import Path

ARENA = [str(Path(sys.executable).with_name("arena"))]
INFERENCE = [sys.executable, str(Path(__file__).parents[2] / "inference.py")]


def call(program, *args, typed="", status=0):
    done = subprocess.run([*program, *args], input=typed, capture_output=True, text=True, timeout=600)
    assert "Traceback" not in done.stderr
    assert done.returncode == status, done.stdout + done.stderr
    return done
