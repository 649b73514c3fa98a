#!/usr/bin/env bash
set -euo pipefail
dotenv=$PWD/.env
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

The token is ARENA_TOKEN, from the environment or .env, or else a new one that is printed.
Runs and curricula are kept in the volume threat-arena-data.
ARENA_BASE_IMAGE names another copy of Debian 12 to build on.
USAGE
}

fail() {
    echo "Error: $*" >&2
    exit 2
}

secret() {
    od -An -N16 -tx1 /dev/urandom | tr -d ' \n'
}

# Only this variable is taken, so that no provider's key reaches the container.
token_in_dotenv() {
    local line token='' pattern=$'^(\xef\xbb\xbf)?[[:space:]]*(export +)?ARENA_TOKEN *= *["\']?([^"\'[:space:]]*)'
    [[ -f $dotenv ]] || return 0
    while read -r line || [[ $line ]]; do
        [[ ! $line =~ $pattern ]] || token=${BASH_REMATCH[3]}
    done <"$dotenv"
    echo "$token"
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

volume=threat-arena-data:/home/arena
# The server cannot write to what root has left in the volume.
docker run --rm --user 0 --network none --volume $volume $image chown --recursive 1000:1000 /home/arena

options=(
    --rm --publish "127.0.0.1:$port:8000" --volume $volume
    --env ARENA_TOKEN --env ARENA_ALLOW_NO_TOKEN --env ARENA_PAGES_KEY
    # To map the boxes' ids. The other capabilities are dropped.
    --cap-drop ALL --cap-add SETUID --cap-add SETGID
    # To make user namespaces, mount /proc in them, and mount at all. Each box has a seccomp filter of its own.
    --security-opt seccomp=unconfined --security-opt systempaths=unconfined --security-opt apparmor=unconfined
)
export ARENA_TOKEN=${ARENA_TOKEN:-$(token_in_dotenv)} ARENA_PAGES_KEY=${ARENA_PAGES_KEY:-$(secret)}
# Other containers can reach the port, although it is published only on loopback.
if [[ ! $ARENA_TOKEN${ARENA_ALLOW_NO_TOKEN:-} ]]; then
    ARENA_TOKEN=$(secret)
    echo "The token for clients, which is also the browser's password: $ARENA_TOKEN" >&2
fi

if $shell; then
    [[ ! -t 0 ]] || options+=(--tty)
    exec docker run --interactive "${options[@]}" "$@" $image bash
fi
url=http://127.0.0.1:$port
link=$url/web?key=$ARENA_PAGES_KEY
if $web; then
    (
        until curl --silent --fail --noproxy '*' --output /dev/null "$url/health"; do
            kill -0 $$ 2>/dev/null || exit
            sleep 1
        done
        "${BROWSER:-$(command -v xdg-open || echo open)}" "$link" || echo "Open $link in a browser." >&2
    ) &
fi
echo "Starting on $url. Your link to the pages: $link" >&2
exec docker run "${options[@]}" "$@" $image
