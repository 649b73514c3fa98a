"""The back ends that can be asked for. `arena --help` needs these, and must not wait for their imports."""

from typing import Literal

Name = Literal["auto", "namespace", "docker", "vm", "vm-per-episode"]
