"""Builds the box image on the engine. The engine tags only a finished build."""

import hashlib
import io
import json
import os
import re
import tarfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from docker import APIClient

from arena.box.backend import Progress
from arena.box.recipe import GUEST, NEWEST_FILE_TIME, PACKAGES, layer_script, layer_version, recipe_version
from arena.errors import SetupError

DOCKERFILE = Path(__file__).with_name("Dockerfile")
_STAGE = re.compile(r"^I: (.*\.\.\.)$", re.MULTILINE)  # As a layer's script announces one.


@cache
def default_image() -> str:
    return f"threat-arena-box:{recipe_version()}-{hashlib.sha256(DOCKERFILE.read_bytes()).hexdigest()[:4]}"


def build_image(engine: APIClient, progress: Progress) -> None:
    progress("installing Debian's packages...")
    context = io.BytesIO()
    with tarfile.open(fileobj=context, mode="w") as archive:
        archive.add(DOCKERFILE, "Dockerfile")
        archive.add(GUEST, "guest")
    context.seek(0)
    arguments = {"PACKAGES": PACKAGES.replace(",", " "), "SOURCE_DATE_EPOCH": NEWEST_FILE_TIME}
    if base := os.environ.get("ARENA_BASE_IMAGE"):
        arguments["BASE"] = base
    _build(engine, progress, fileobj=context, custom_context=True, tag=default_image(), buildargs=arguments)


def layer_image(base_id: str, layers: Sequence[str]) -> str:
    return f"threat-arena-box:{base_id.removeprefix('sha256:')[:10]}-{layer_version(layers)}"


def build_layer(engine: APIClient, below: str, layer: str, tag: str, progress: Progress) -> None:
    progress(f"adding the layer {layer}...")
    dockerfile = f"FROM {below}\nRUN {json.dumps(['bash', '-c', layer_script(layer)])}\n"
    _build(engine, progress, fileobj=io.BytesIO(dockerfile.encode()), tag=tag)


def _build(engine: APIClient, progress: Progress, **options: Any) -> None:
    log = ""
    for event in engine.build(
        **options,
        network_mode="host",  # For apt, even on an engine without a bridge.
        rm=True,
        forcerm=True,
        decode=True,
    ):
        log += event.get("stream", "")
        for stage in _STAGE.findall(event.get("stream", "")):
            progress(stage)
        if "errorDetail" in event:
            raise SetupError(
                "Docker could not build the box image. It needs a Debian mirror, and Debian 12 as its base image "
                "(ARENA_BASE_IMAGE names another copy, and one that needs a login must be pulled first)."
                f"\n{log[-1000:]}{event['errorDetail'].get('message', '')}"
            )
