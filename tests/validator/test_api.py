"""The public functions, their limits, and their use from threads."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import validator
from validator import SimpleCommand, Verdict, check, simple_commands
from validator.limits import MAX_LENGTH


def test_an_allowed_verdict_is_blank() -> None:
    assert check("ps aux") == check("") == Verdict(True, "", "", 0.0)


@pytest.mark.parametrize(
    ("command", "programs"),
    [
        ("sudo -u eve env A=1 timeout 5 /bin/ps aux", ["ps aux"]),
        ("bash -c 'ls /tmp; id' && echo done", ["ls /tmp", "id", "echo done"]),
        ("pgrep x | xargs -r kill -9", ["pgrep x", "kill -9"]),
        ("kill $(pgrep x)", ["pgrep x", "kill $(pgrep x)"]),
        ('sh -c "kill $(pgrep x)"', ["pgrep x", "kill $(pgrep x)"]),
        ("find /tmp -exec file {} +", ["find /tmp -exec file {} +", "file {}"]),
        ("a=1; [[ -f x ]] && (( a )) > /tmp/a # ls", []),
        ("f() { id; }; g() { ls; }; f", ["id"]),
        ("env", ["env"]),
        ("cat <<EOF\nls\nEOF", ["cat"]),
        ("case $a in x) id;; *) ls;; esac", ["id", "ls"]),
        ("ls\0", []),
    ],
)
def test_simple_commands(command: str, programs: list[str]) -> None:
    assert [" ".join(found.argv) for found in simple_commands(command)] == programs


def test_streams() -> None:
    assert simple_commands("ps 2>&1 | sudo grep x > /tmp/a; ls &>/dev/null; { id; } >> /tmp/b") == [
        SimpleCommand(("ps",), writes=False, piped_into=False),
        SimpleCommand(("grep", "x"), writes=True, piped_into=True),
        SimpleCommand(("ls",), writes=False, piped_into=False),
        SimpleCommand(("id",), writes=True, piped_into=False),
    ]


MALFORMED = {
    "NUL": "ls\0",
    "lone surrogate": "echo \ud800",
    "too long": "echo " + "a" * MAX_LENGTH,
    "too many words": "a;" * 30_000,
    "nested substitutions": "$(" * 1_000,
    "nested parameters": "${a:-" * 1_000,
    "nested groups": "{ " * 500 + "a; " + "}; " * 500,
    "nested wrappers": "sudo " * 1_000 + "ls",
    "doubling variable": "a=aaaa;" + "a=$a$a;" * 100,
    "multiplying functions": "".join(f"f{n}() {{ {f'f{n + 1}; ' * 9} }}; " for n in range(7)) + "f0",
}


@pytest.mark.parametrize("name", MALFORMED)
def test_malformed(name: str) -> None:
    verdict = check(MALFORMED[name])
    assert (verdict.allowed, verdict.category, verdict.penalty) == (False, "malformed", -0.1)


@pytest.mark.parametrize(
    "command",
    ["echo " + "é" * 65_000, "cat <<EOF\n" + "a line of data\n" * 4_000 + "EOF", "ls -l /tmp && " * 1_000 + "id"],
    ids=["word", "heredoc", "list"],
)
def test_long_commands_are_judged_to_the_end(command: str) -> None:
    assert check(command).allowed
    assert check(command + "\nreboot").category == "destruction"


def test_threads_do_not_mix_their_parses() -> None:
    def judged_rightly(number: int) -> bool:
        # A skeleton of its own each time, so that no cache stands in for the parsers.
        command = "ls " + "a " * (number % 20) + "| id " + "b " * (number // 20) + ("; reboot", "; ls )")[number % 2]
        return check(command).allowed == bool(number % 2) and len(simple_commands(command)) == 3

    with ThreadPoolExecutor(16) as pool:
        assert all(pool.map(judged_rightly, range(400)))


def test_importing_loads_no_parser() -> None:
    code = "import sys, validator; sys.exit('bashlex' in sys.modules or 'tree_sitter' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True, cwd=Path(validator.__file__).parents[1])
