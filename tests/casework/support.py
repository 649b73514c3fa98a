import base64
import gzip
from functools import cache

from tests import cases
from threats.suites import INCIDENTS, SUPPLY_CHAIN

TASKS = [*INCIDENTS, SUPPLY_CHAIN]


generate = cache(cases.generate)


def seed_where(task, condition):
    return next(seed for seed in range(500) if condition(generate(task, seed)))


def planted(case):
    """Every file's text. Archives are unpacked, since their bytes depend on the machine's zlib."""
    return {
        file.path: gzip.decompress(base64.b64decode(file.text)).decode() if file.binary else file.text
        for file in case.machine.files
    }
