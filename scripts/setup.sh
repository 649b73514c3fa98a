# shellcheck shell=bash
# Sourced by the other scripts. `setup [EXTRA]` installs whatever is missing, and says so first.
# It leaves the current folder alone, so that relative paths in the user's arguments keep their meaning.

root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
venv=$root/.venv
every_extra=dev,train,inspect,ray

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
    local wanted=(mmdebstrap uidmap iproute2 libseccomp2 debian-archive-keyring) missing=() name present
    present=$(dpkg-query -W -f '${db:Status-Status}:${Package} ' "${wanted[@]}" 2>/dev/null) || true
    for name in "${wanted[@]}"; do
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
        as_root touch "/etc/sub$kind"
        as_root /usr/sbin/usermod "--add-sub${kind}s" "$first-$((first + 65535))" "$user"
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

python_packages() {
    local extra=${1:-} wanted
    # The path counts too: an editable install breaks when the folder moves.
    wanted=$({ echo "$root"; cat "$root/pyproject.toml" "$root/constraints.txt"; } | cksum)
    (
        ! command -v flock >/dev/null || flock 9 # Two first runs at once take turns.
        [[ -x $venv/bin/python && -x $venv/bin/arena ]] && grep -qsxF "$wanted" "$venv/installed${extra:+-$extra}" && exit
        "$venv/bin/python" -m pip --version &>/dev/null || make_venv
        say "Installing the Python packages of pyproject.toml${extra:+, with the $extra extra,} into $venv"
        cd "$root" || exit
        "$venv/bin/python" -m pip install --quiet --disable-pip-version-check \
            --constraint constraints.txt --editable ".${extra:+[$extra]}" >&2 ||
            fail "pip could not install them. Fix what it reports above, then run this again."
        echo "$wanted" | tee "$venv/installed" >"$venv/installed${extra:+-$extra}"
    ) 9<"$root/pyproject.toml"
}

setup() {
    # Under Docker, the engine brings all that boxes need.
    if [[ $(uname) == Linux && ${ARENA_BACKEND:-} != docker ]]; then
        system_packages
        subordinate_ids
    fi
    python_packages "$@"
}
