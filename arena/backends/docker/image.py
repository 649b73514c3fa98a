"""Builds the box image on the engine. The engine tags only a finished build."""

import hashlib
import io
import os
import tarfile
from functools import cache
from pathlib import Path

from docker import APIClient

from arena.box.backend import Progress
from arena.box.recipe import GUEST, NEWEST_FILE_TIME, PACKAGES, recipe_version
from arena.errors import SetupError

DOCKERFILE = Path(__file__).with_name("Dockerfile")


@cache
def default_image() -> str:
    return f"threat-arena-box:{recipe_version()}-{hashlib.sha256(DOCKERFILE.read_bytes()).hexdigest()[:4]}"


def build_image(engine: APIClient, progress: Progress) -> None:
    context = io.BytesIO()
    with tarfile.open(fileobj=context, mode="w") as archive:
        archive.add(DOCKERFILE, "Dockerfile")
        archive.add(GUEST, "guest")
    context.seek(0)
    arguments = {"PACKAGES": PACKAGES.replace(",", " "), "SOURCE_DATE_EPOCH": NEWEST_FILE_TIME}
    if base := os.environ.get("ARENA_BASE_IMAGE"):
        arguments["BASE"] = base
    log = ""
    for event in engine.build(
        fileobj=context,
        custom_context=True,
        tag=default_image(),
        buildargs=arguments,
        network_mode="host",  # For apt, even on an engine without a bridge.
        rm=True,
        forcerm=True,
        decode=True,
    ):
        log += event.get("stream", "")
        if event.get("stream", "").startswith("Step "):
            progress(event["stream"][:70])
        if "errorDetail" in event:
            raise SetupError(
                "Docker could not build the box image. It needs a Debian mirror, and Debian 12 as its base image "
                "(ARENA_BASE_IMAGE names another copy, and one that needs a login must be pulled first)."
                f"\n{log[-1000:]}{event['errorDetail'].get('message', '')}"
            )
