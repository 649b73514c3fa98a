"""Run by openenv-core's own Python: relays requests from standard input through that version's stock client."""

import json
import sys

from openenv.core.generic_client import GenericEnvClient

with GenericEnvClient(base_url=sys.argv[1]).sync() as client:
    for line in sys.stdin:
        kind, fields = json.loads(line)
        result = client.reset(**fields) if kind == "reset" else client.step(fields)
        print(json.dumps(result.observation), flush=True)
