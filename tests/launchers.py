"""Launchers outlive their boxes, and each keeps one spare supervisor, which has never held a box."""

import contextlib

import psutil


def supervisors(launcher):
    """All but the spare, which is the youngest."""
    children = []
    for child in launcher.children():
        with contextlib.suppress(psutil.NoSuchProcess):
            children.append((child.create_time(), child.pid, child))
    return [child for *_, child in sorted(children)[:-1]]


def spare_processes(launcher):
    """The spare, and the programs that wait to set up its network."""
    spares = set(launcher.children()) - set(supervisors(launcher))
    helpers = set()
    for spare in spares:
        with contextlib.suppress(psutil.NoSuchProcess):
            helpers |= {child for child in spare.children() if child.name() == "ip"}
    return spares | helpers
