# shellcheck shell=bash
# Every layer's script runs between these two halves, and may call `add PACKAGE...`.
set -euo pipefail
export DEBIAN_FRONTEND=noninteractive
sources=(-o Dir::Etc::SourceList=/build/sources.list -o Dir::Etc::SourceParts=/build/sources.list.d)

add() {
    echo "I: installing $*..."
    apt-get "${sources[@]}" -o Acquire::Languages=none update
    apt-get "${sources[@]}" -o Dpkg::Options::=--force-unsafe-io,confold install --yes --no-install-recommends "$@"
}

printf '#!/bin/sh\nexit 101\n' > /usr/sbin/policy-rc.d  # No service starts during the build.
chmod +x /usr/sbin/policy-rc.d

# The layer's script goes here.

rm /usr/sbin/policy-rc.d
bash /build/finish.sh
echo "I: filling the package mirror..."
python3 /build/mirror.py
apt-get update
find /etc /home /opt /root /run /srv /tmp /usr /var -xdev -newermt "@$SOURCE_DATE_EPOCH" \
    ! -path /etc/hostname ! -path /etc/hosts ! -path /etc/resolv.conf \
    -exec touch --no-dereference --date="@$SOURCE_DATE_EPOCH" {} +
