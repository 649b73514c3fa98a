import json

from typer.testing import CliRunner

from arena.cli import app


def arena(*args, status=0):
    """In this process, because importing torch takes longer than any command here."""
    done = CliRunner().invoke(app, list(map(str, args)), catch_exceptions=False)
    assert done.exit_code == status, done.output
    return " ".join(done.output.split())


def lines_of(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def summary_of(folder):
    return json.loads((folder / "evidence/summary.json").read_text())


def weights_of(folder):
    from safetensors.torch import load_file

    return load_file(folder / "adapter_model.safetensors")


def largest_change(before, after):
    return max(float((after[name] - weights).abs().max()) for name, weights in before.items())
