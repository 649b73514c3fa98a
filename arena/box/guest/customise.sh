#!/bin/bash
# Runs once inside the new image. /build keeps what later layers and planting need, and no box ever shows it.
set -euo pipefail
export DEBIAN_FRONTEND=noninteractive
mv /guest /build
cd /build

for program in init sleep daemon systemctl chattr imitation; do
    gcc -Os -s -Wall -Wextra -Werror -o "$program" "$program.c"
done
gcc -O2 -s -Wall -Wextra -Werror -shared -fPIC -Wl,-Bsymbolic,-z,noseparate-code -nostartfiles -o libboxclock.so clock.c
gcc -s -shared -nostdlib -x c -o libempty.so /dev/null  # Scenarios copy this to preload a library that does nothing.
cp /usr/bin/patchelf .
rm ./*.c
apt-get purge --yes --autoremove -o APT::AutoRemove::SuggestsImportant=false gcc libc6-dev patchelf

install -D init package/usr/sbin/init
install -D -t package/usr/bin systemctl
for name in bin/{journalctl,hostnamectl,timedatectl,loginctl} sbin/{iptables,iptables-save,iptables-restore}; do
    ln -s /usr/bin/systemctl "package/usr/$name"
done
install -D -m 644 -t package/usr/lib/base-services libempty.so
install -m 644 -t package/usr/lib libboxclock.so
install -D -m 644 init-functions.sh package/usr/lib/lsb/init-functions.d/40-systemd
mkdir package/DEBIAN
cat > package/DEBIAN/control <<CONTROL
Package: base-services
Version: 1.0
Architecture: $(dpkg --print-architecture)
Maintainer: Platform team <platform@corp.example>
Description: init, service manager, journal reader, packet filter and clock
CONTROL
(cd package && find usr -type f -exec md5sum {} + > DEBIAN/md5sums)
dpkg-deb --root-owner-group --build package base-services.deb
dpkg --install base-services.deb
rm -r package base-services.deb
ldconfig  # Every program loads the clock, and would otherwise try some forty paths for it.

rm -rf /etc/systemd/system/*.wants /etc/systemd/system/{sshd,syslog}.service /etc/ssh/ssh_host_*
mkdir -p /etc/systemd/system/multi-user.target.wants /var/quarantine
for unit in atd cron rsyslog ssh; do
    ln -s "/lib/systemd/system/$unit.service" /etc/systemd/system/multi-user.target.wants/
done
chmod 700 /var/quarantine
echo LANG=C.UTF-8 > /etc/default/locale
localedef --quiet --add-to-archive /usr/lib/locale/C.utf8  # A small program then starts in two thirds of the time.
echo 'HostKey /etc/ssh/ssh_host_ed25519_key' > /etc/ssh/sshd_config.d/host-key.conf

# A box has no kernel log, and the kernel would stamp each message with the machine's time. A queue's worker would come
# and go in real time, and so shift later pids.
sed -i -e '/imklog/d' -e 's/load="imuxsock"/& SysSock.UseSysTimeStamp="off"/' \
    -e '/^\$WorkDirectory/a main_queue(queue.type="Direct")' /etc/rsyslog.conf
# The grader would wait two seconds for each password that is refused.
sed -i 's/pam_unix.so nullok$/& nodelay/' /etc/pam.d/common-auth
# Under Docker, a box may not change the login id that it inherits.
sed -i -E 's/required(\s+pam_loginuid)/optional\1/' /etc/pam.d/{sshd,cron,atd,login}

# The package draws a time at random, which could fall within an episode.
sed -i -E 's/^[0-9]+ [0-9]+ /41 13 /' /etc/cron.d/popularity-contest

mkdir sources.list.d
touch /etc/apt/sources.list
mv /etc/apt/sources.list .
find /etc/apt/sources.list.d -type f -exec mv -t sources.list.d {} +
: > /etc/apt/sources.list
bash finish.sh
