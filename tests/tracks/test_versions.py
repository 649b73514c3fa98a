"""A track's cases change only with its version."""

import base64
import gzip
import hashlib
import os
import subprocess
import sys
from dataclasses import replace

import pytest

from arena.box.channel import encode
from arena.records import Header, describe_generators
from arena.tracks.registry import case_for, tracks
from arena.wire import Reset

# If a deliberate change fails this, raise the track's version and put both new values here.
PINNED = {
    "host": ("2", "0b8de6332823d8fd"),
    "fleet": ("1", "532d443fea36e2db"),
    "soc": ("2", "e5555c6b948285bc"),
    "supply-chain": ("2", "76096ec2b42b337a"),
    "triage": ("1", "004349715a834e82"),
}


def unpacked(file):
    """An archive's bytes depend on the machine's zlib."""
    return (
        replace(file, text=gzip.decompress(base64.b64decode(file.text)).decode())
        if file.binary and not file.base
        else file
    )


def digest_of(track):
    """Of the message that starts each box, and of what the agent is told and graded on."""
    digest = hashlib.sha256()
    for case in (case_for(Reset(task_id=task.id, seed=seed)) for task in track.tasks for seed in range(3)):
        machines = [replace(each, files=list(map(unpacked, each.files))) for each in case.machines]
        told = {"briefing": case.briefing, "story": case.story, "solution": case.answers.solution}
        digest.update(encode({"machines": machines, "query": case.scorer().query, **told}))
        if track.name == "host":
            digest.update(encode({name: getattr(case.answers, name) for name in ("threats", "assets", "findings")}))
    return digest.hexdigest()[:16]


@pytest.mark.parametrize("hash_seed", ["1", pytest.param("2", marks=pytest.mark.slow)])
def test_cases_change_only_with_the_version(hash_seed):
    printed = subprocess.check_output([sys.executable, __file__], env=os.environ | {"PYTHONHASHSEED": hash_seed})
    assert printed.decode().strip() == str(PINNED)


@pytest.mark.parametrize("versions", [{"host": "1", "soc": "1"}, {"host": "2", "soc": "1", "curriculum": "2+1"}])
def test_a_run_file_gives_each_tracks_version(versions):
    header = Header(format=1, agent="a", settings={}, versions={"generators": describe_generators(versions)})
    assert {track: header.generator_of(track) for track in versions} == versions


if __name__ == "__main__":
    print({name: (tracks()[name].version, digest_of(tracks()[name])) for name in PINNED})
