#!/usr/bin/env bash
# Serve on 127.0.0.1:8000 and restart when the source changes. Arguments go to `arena serve`, such as --port 8001.
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/setup.sh"

setup dev
cd "$root"
"$venv/bin/arena" doctor
exec "$venv/bin/watchfiles" --target-type command "${venv@Q}/bin/arena serve ${*@Q}" arena grader threats validator
