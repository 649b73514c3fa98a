"""Really runs a package's install, in a box of its own that is thrown away afterwards."""

import base64
from importlib import resources

from arena.backends.choice import BackendChoice
from arena.box.box import Box
from arena.errors import BoxWrecked
from arena.tracks.supply.index import NotThere, PackageIndex
from arena.tracks.supply.looks import as_json, domains_in
from grader.state import Query
from threats.machine import File, Machine

WATCH = (resources.files(__package__) / "sandbox_watch.py.txt").read_text()
INSTALL = (
    "mkdir /tmp/src && cd /tmp/src && tar -xzf /opt/package.tar.gz --strip-components=1 && python3 -I /opt/watch.py"
)
TIMEOUT_S = 20


def run_sandbox_test(backend: BackendChoice, index: PackageIndex, name: str) -> str:
    version, archive = index.archive(name)
    files = File("/opt/package.tar.gz", base64.b64encode(archive).decode(), binary=True), File("/opt/watch.py", WATCH)
    try:
        with Box(backend.usable(), Machine("sandbox", "10.99.0.10", files, ()), Query()) as scratch:
            output = scratch.run(INSTALL, TIMEOUT_S)
    except BoxWrecked:  # The agent's own box is unharmed.
        raise NotThere("The install wrecked its sandbox.") from None
    return as_json(
        installed=f"{name} {version}",
        exit_code=output.exit_code,
        printed=output.stderr[-1000:],
        did=list(dict.fromkeys(output.stdout.splitlines())),
        domains=domains_in(index, output.stdout),
    )
