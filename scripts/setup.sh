# shellcheck shell=bash
# Sourced by the other scripts. Its functions install whatever is missing, and say so first.
# It leaves the current folder alone, so that relative paths in the user's arguments keep their meaning.

root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
venv=$root/.venv
every_extra=dev,train,inspect,ray
find_backend='from arena.backends.choice import choose_backend; choose_backend("auto").usable()'
# The install compiles nothing, so Python must keep what it compiles of the modules that do get imported.
unset PYTHONDONTWRITEBYTECODE

say() { echo "$*" >&2; }

fail() {
    say "Error: $*"
    exit 1
}

as_root() {
    if ((EUID == 0)); then
        "$@"
    elif command -v sudo >/dev/null; then
        sudo "$@"
    else
        fail "this needs root, and there is no sudo. Have an administrator run: $*"
    fi
}

apt_install() {
    say "Installing system packages: $*"
    # One broken source should not stop an install that the others can serve.
    as_root apt-get update -qq >&2 || true
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends -o DPkg::Lock::Timeout=300 "$@" >/dev/null ||
        fail "could not install $*. Install them yourself, then run this again."
}

system_packages() {
    command -v apt-get >/dev/null || return 0 # Elsewhere, `arena doctor` names what is missing.
    local missing=() name present
    present=$(dpkg-query -W -f '${db:Status-Status}:${Package} ' "$@" 2>/dev/null) || true
    for name; do
        [[ " $present" == *" installed:$name "* ]] || missing+=("$name")
    done
    ((${#missing[@]} == 0)) || apt_install "${missing[@]}"
}

# The tests drive the pages in a browser, and run the manual's examples.
test_tools() {
    command -v curl >/dev/null && command -v jq >/dev/null || ! command -v apt-get >/dev/null || apt_install curl jq
    command -v "${ARENA_TEST_BROWSER:-chromium}" >/dev/null && return
    command -v apt-get >/dev/null || fail "the tests need Chromium. Install it, or name it in ARENA_TEST_BROWSER."
    apt_install chromium fonts-dejavu-core
}

# A box's users map to spare ids, which an ordinary user must be granted.
subordinate_ids() {
    ((EUID != 0)) || return 0
    local user kind first
    user=$(id -un)
    for kind in uid gid; do
        grep -qsE "^($user|$EUID):" "/etc/sub$kind" && continue
        first=$({ cat "/etc/sub$kind" 2>/dev/null || true; } |
            awk -F: -v top=100000 '$2 + $3 > top { top = $2 + $3 } END { printf "%.0f", top }')
        say "Granting $user 65536 spare ids in /etc/sub$kind"
        as_root touch "/etc/sub$kind" &&
            as_root /usr/sbin/usermod "--add-sub${kind}s" "$first-$((first + 65535))" "$user" ||
            fail "could not grant them."
    done
}

find_python() {
    local python
    for python in python3 python3.1{1,2,3,4}; do
        if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            echo "$python"
            return
        fi
    done
    fail "Python 3.11 or newer is needed. Install it, put it on PATH, and run this again."
}

make_venv() {
    local python
    python=$(find_python) || exit
    if ! "$python" -c 'import ensurepip' 2>/dev/null && command -v apt-get >/dev/null; then
        apt_install "$python-venv"
    fi
    say "Making a Python environment in $venv"
    "$python" -m venv "$venv" >&2
}

# The path counts too: an editable install breaks when the folder moves.
wanted_stamp() { { echo "$root"; cat "$root/pyproject.toml" "$root/constraints.txt"; } | cksum; }

has_python_packages() {
    [[ -x $venv/bin/python && -x $venv/bin/arena ]] && grep -qsxF "$(wanted_stamp)" "$venv/installed${1:+-$1}"
}

# Takes extras, with commas between them.
python_packages() {
    local extras=${1:-}
    (
        ! command -v flock >/dev/null || flock 9 # Two first runs at once take turns.
        has_python_packages "$extras" && exit
        "$venv/bin/python" -m pip --version &>/dev/null || make_venv
        say "Installing the Python packages of pyproject.toml${extras:+, with the $extras extra,} into $venv"
        cd "$root" || exit
        "$venv/bin/python" scripts/install_packages.py "$extras" || {
            (($? != 130)) || exit 130
            fail "pip could not install them. Fix what it reports above, then run this again."
        }
        wanted_stamp | tee "$venv/installed" >"$venv/installed${extras:+-$extras}"
    ) 9<"$root/pyproject.toml"
}

# The back end that these arguments of `arena` choose, or else its variables.
chosen_backend() {
    local backend=${ARENA_BACKEND:-auto} docker=${ARENA_IMAGE:-}${ARENA_RUNTIME:-} previous='' word
    for word; do
        case $word in
        --backend=*) backend=${word#*=} ;;
        --image | --image=* | --runtime | --runtime=*) docker=yes ;;
        esac
        [[ $previous != --backend ]] || backend=$word
        previous=$word
    done
    [[ -z $docker ]] || backend=docker
    echo "$backend" | tr -d ' ' | tr '[:upper:]' '[:lower:]'
}

# What this back end needs of the machine. Under Docker, the engine brings it all.
box_packages() {
    [[ $(uname) == Linux ]] || return 0
    case $1 in
    namespace)
        system_packages mmdebstrap uidmap iproute2 libseccomp2
        subordinate_ids
        ;;
    vm | vm-per-episode)
        local qemu=qemu-system-x86
        [[ $(uname -m) != aarch64 ]] || qemu=qemu-system-arm
        system_packages "$qemu" squashfs-tools-ng mmdebstrap
        (box_packages namespace) || say "Going on without that. The guest's disks will take longer to build."
        ;;
    auto) (box_packages namespace) || say "Going on without that, since another back end may work." ;;
    esac
}

# Starts the image's build, which lasts no longer than this script or what it becomes.
build_image_meanwhile() {
    [[ $1 =~ ^(auto|namespace|vm|vm-per-episode)$ ]] && command -v mmdebstrap >/dev/null || return 0
    local python
    python=$(find_python) || exit
    (PYTHONPATH=$root "$python" -P -m arena.backends.early_build "$1" $$ </dev/null >/dev/null &)
}

# Takes a back end, and extras.
setup() {
    box_packages "$1"
    has_python_packages "${2:-}" && return
    build_image_meanwhile "$1"
    python_packages "${2:-}"
    # QEMU is large, so `auto` gets it only where nothing else works.
    [[ $1 != auto ]] || "$venv/bin/python" -P -c "$find_backend" 2>/dev/null || (box_packages vm) || true
}
