#!/usr/bin/env bash
# Serve on 127.0.0.1:8000 and restart when the source changes. Arguments go to `arena serve`, such as --port 8001.
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/setup.sh"

setup "$(chosen_backend "$@")" dev
cd "$root"
"$venv/bin/arena" doctor
# One key for every restart, so that open pages go on working.
export ARENA_PAGES_KEY=${ARENA_PAGES_KEY:-$("$venv/bin/python" -c 'import secrets; print(secrets.token_hex(16))')}
exec "$venv/bin/watchfiles" --target-type command "${venv@Q}/bin/arena serve ${*@Q}" arena grader threats validator
