"""Prints what the project and these extras need, as in `requirements.py dev,ray`. OpenEnv must be installed.

OpenEnv's own needs stand in for it, less Gradio. It uses that only for a page that we do not serve, and works without.
"""

import sys
import tomllib
from importlib.metadata import requires
from pathlib import Path

project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
wanted = project["dependencies"] + [each for each in requires("openenv") or () if "extra ==" not in each]
for extra in filter(None, ",".join(sys.argv[1:]).split(",")):
    wanted += project["optional-dependencies"][extra]
print(*(each for each in wanted if not each.startswith(("openenv", "gradio"))), sep="\n")
