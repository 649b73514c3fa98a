#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")/.."

usage() {
    cat <<USAGE
Build the server image, and serve on 127.0.0.1 until Ctrl-C.

Usage: scripts/docker_build_and_run.sh [OPTION...] [-- MORE ARGUMENTS FOR docker run]
  --web         Open the terminal page in a browser once it answers.
  --skip-build  Use the image that is already there.
  --build-only  Build, and do not run.
  --bash        A shell in the container, in place of the server.
  --port PORT   Default 8000.

ARENA_TOKEN is passed on if it is set. ARENA_BASE_IMAGE names another copy of Debian 12 to build on.
USAGE
}

fail() {
    echo "Error: $*" >&2
    exit 2
}

image=threat-arena port=8000 build=true run=true web=false shell=false
while (($#)); do
    case $1 in
    --web) web=true ;;
    --skip-build) build=false ;;
    --build-only) run=false ;;
    --bash) shell=true ;;
    --port)
        [[ ${2:-} =~ ^[0-9]+$ ]] || fail "--port needs a number."
        port=$2
        shift
        ;;
    -h | --help) usage && exit ;;
    --) shift && break ;;
    *) fail "there is no option $1. See --help." ;;
    esac
    shift
done
$build || $run || fail "--skip-build with --build-only leaves nothing to do."
docker info >/dev/null 2>&1 || fail "no Docker engine answers. Start one, or run without Docker: scripts/arena serve"

if $build; then
    docker build --network host --tag $image ${ARENA_BASE_IMAGE:+--build-arg "BASE=$ARENA_BASE_IMAGE"} .
fi
$run || exit 0
docker image inspect $image >/dev/null 2>&1 || fail "there is no image yet. Run this without --skip-build."

options=(
    --rm --publish "127.0.0.1:$port:8000"
    # To map the boxes' ids. The other capabilities are dropped.
    --cap-drop ALL --cap-add SETUID --cap-add SETGID
    # To make user namespaces, mount /proc in them, and mount at all. Each box has a seccomp filter of its own.
    --security-opt seccomp=unconfined --security-opt systempaths=unconfined --security-opt apparmor=unconfined
)
if [[ ${ARENA_TOKEN:-} ]]; then options+=(--env ARENA_TOKEN); else options+=(--env ARENA_ALLOW_NO_TOKEN=1); fi

if $shell; then
    [[ ! -t 0 ]] || options+=(--tty)
    exec docker run --interactive "${options[@]}" "$@" $image bash
fi
url=http://127.0.0.1:$port
if $web; then
    (
        until curl --silent --fail --noproxy '*' --output /dev/null "$url/health"; do
            kill -0 $$ 2>/dev/null || exit
            sleep 1
        done
        "${BROWSER:-$(command -v xdg-open || echo open)}" "$url/web" || echo "Open $url/web in a browser." >&2
    ) &
fi
echo "Starting on $url" >&2
exec docker run "${options[@]}" "$@" $image
