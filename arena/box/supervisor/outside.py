"""Network set-up that both back ends share."""

import subprocess
from collections.abc import Sequence

from arena.box.linux import SYSTEM_PATH

# The ranges reserved for documentation play the internet, and the last is the rest of the company.
OUTSIDE_RANGES = ("192.0.2.0/24", "198.51.100.0/24", "203.0.113.0/24", "10.200.0.0/16")


def gateway_of(address: str) -> str:
    return f"{address.rpartition('.')[0]}.1"


def eth0_commands(address: str) -> list[str]:
    return [f"address add {address}/24 dev eth0", "link set eth0 up", f"route add default via {gateway_of(address)}"]


def run_ip(*commands: str, pass_fds: Sequence[int] = ()) -> None:
    script = "".join(f"{command}\n" for command in commands).encode()
    subprocess.run(["ip", "-batch", "-"], input=script, pass_fds=pass_fds, env={"PATH": SYSTEM_PATH}, check=True)
