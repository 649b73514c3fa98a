#!/bin/bash
# Ends the build of the image and of each layer: puts the stand-ins in place, and leaves debsums with nothing to say.
set -euo pipefail
cd /build

replace() {
    cmp -s "$1" "$2" && return
    local old new
    old=$(md5sum < "$2")
    new=$(md5sum < "$1")
    install "$1" "$2.new"
    mv "$2.new" "$2"
    grep -l "^${old%% *}" /var/lib/dpkg/info/*.md5sums | xargs sed -i "s/^${old%% *}/${new%% *}/"
}
replace sleep /usr/bin/sleep
replace daemon /usr/sbin/cron
replace daemon /usr/sbin/atd
replace systemctl /usr/sbin/service
replace chattr /usr/bin/chattr

# As an auxiliary library, the clock is searched before libc itself. patchelf can add only a needed one, listed first.
libc=$(echo /usr/lib/*-linux-gnu/libc.so.6)
if ! grep -q libboxclock "$libc"; then
    ./patchelf --add-needed libboxclock.so --output libc "$libc"
    offset=$(readelf --dynamic libc | awk '/^Dynamic section/ { print $5 }')
    printf '\xfd\xff\xff\x7f' | dd of=libc bs=1 seek=$((offset)) conv=notrunc status=none
    replace libc "$libc"
    rm libc
fi

rm -rf /usr/share/{info,locale,man,lintian}/*
find /usr/share/doc -type f ! -name copyright -delete
python3 settle_records.py

# Nothing of the machine that built the image stays in it.
rm -f /etc/hostname /etc/resolv.conf 2>/dev/null || true  # They may be mounted, and then no part of the image.
rm -rf /var/log/*.log /var/log/apt/* /var/cache/apt/*.bin /var/cache/apt/archives/*.deb /var/lib/apt/lists/*_*
rm -f /etc/dpkg/dpkg.cfg.d/99mmdebstrap /var/cache/debconf/*-old /var/lib/dpkg/*-old
