"""The six kinds of incident. Each gives its events in order of time, and its findings in order of discovery."""

from collections.abc import Callable

from threats.soc.stories import apt, insider, lateral, phishing, ransomware, vendor
from threats.soc.story import Story

STORIES: dict[str, Callable[[Story], None]] = {
    "soc-phishing": phishing.tell,
    "soc-lateral": lateral.tell,
    "soc-ransomware": ransomware.tell,
    "soc-insider": insider.tell,
    "soc-supply-chain": vendor.tell,
    "soc-apt": apt.tell,
}
