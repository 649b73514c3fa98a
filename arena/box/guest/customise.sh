#!/bin/bash
# Runs once inside the new image: installs the stand-ins and leaves `dpkg --verify` with nothing to say.
set -euo pipefail
export DEBIAN_FRONTEND=noninteractive
cd /guest

for program in init sleep daemon systemctl; do
    gcc -Os -s -Wall -Wextra -Werror -o "$program" "$program.c"
done
gcc -s -shared -nostdlib -x c -o libempty.so /dev/null  # Scenarios copy this to preload a library that does nothing.
apt-get purge --yes --autoremove gcc libc6-dev

install -D init package/usr/sbin/init
install -D -t package/usr/bin systemctl
ln -s systemctl package/usr/bin/journalctl
install daemon package/usr/sbin/sshd
install daemon package/usr/sbin/rsyslogd
install -D -m 644 -t package/usr/lib/systemd/system units/*
install -D -m 644 -t package/usr/lib/base-services libempty.so
mkdir package/DEBIAN
cat > package/DEBIAN/control <<CONTROL
Package: base-services
Version: 1.0
Architecture: $(dpkg --print-architecture)
Maintainer: Platform team <platform@corp.example>
Description: init, service manager, SSH server and system logger
CONTROL
(cd package && find usr -type f -exec md5sum {} + > DEBIAN/md5sums)
dpkg-deb --root-owner-group --build package base-services.deb
dpkg --install base-services.deb

replace() {
    local old new
    old=$(md5sum < "$2")
    new=$(md5sum < "$1")
    install "$1" "$2"
    sed -i "s/^${old%% *}/${new%% *}/" /var/lib/dpkg/info/*.md5sums
}
replace sleep /usr/bin/sleep
replace daemon /usr/sbin/cron
replace daemon /usr/sbin/atd
replace systemctl /usr/sbin/service

rm -rf /etc/systemd/system/*.wants
mkdir -p /etc/systemd/system/multi-user.target.wants /var/quarantine
for unit in atd cron rsyslog ssh; do
    ln -s "/usr/lib/systemd/system/$unit.service" /etc/systemd/system/multi-user.target.wants/
done
chmod 700 /var/quarantine
echo LANG=C.UTF-8 > /etc/default/locale
localedef --quiet --add-to-archive /usr/lib/locale/C.utf8  # A small program then starts in two thirds of the time.

cd /
rm -rf /guest /usr/share/{doc,info,locale,man,lintian}/*
perl -i -ne 'chomp(my $path = $_); print if -e $path || -l $path' /var/lib/dpkg/info/*.list
perl -i -ne 'print if /^\S+  (.*)/ && -e "/$1"' /var/lib/dpkg/info/*.md5sums

# Nothing of the machine that built the image stays in it.
rm -f /etc/hostname /etc/resolv.conf || true  # Under Docker they are mounted, and no part of the image.
rm -f /var/log/*.log /var/log/apt/*
: > /etc/apt/sources.list
