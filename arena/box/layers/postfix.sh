# shellcheck shell=bash
# Postfix, without its main.cf, which each host brings.
debconf-set-selections <<< 'postfix postfix/main_mailer_type select No configuration'
add postfix bsd-mailx
touch /etc/postfix/main.cf
postconf -F '*/*/chroot = n'  # The script that fills the jail is slow, and would run at each reset.
# The names are in lists of their own, so that no reset has to build this table.
cat > /etc/aliases <<'ALIASES'
# Run newaliases after a change here. A change to one of the lists needs nothing more.
mailer-daemon: postmaster
postmaster: root
abuse: root
security: root
root: :include:/etc/postfix/lists/admins
all: :include:/etc/postfix/lists/all
billing: :include:/etc/postfix/lists/billing
support: :include:/etc/postfix/lists/support
ALIASES
postconf -e myhostname=mail.corp.example
postalias /etc/aliases
# `postfix start` takes more than a second to check its own files.
mkdir /etc/systemd/system/postfix{,@}.service.d
cat > /etc/systemd/system/postfix@.service.d/direct.conf <<'UNIT'
[Service]
PIDFile=/var/spool/postfix/pid/master.pid
ExecStartPre=
ExecStart=
ExecStart=/usr/lib/postfix/sbin/master -w
ExecReload=
ExecReload=/bin/kill -HUP $MAINPID
ExecStop=
UNIT
printf '[Unit]\nWants=postfix@-.service\n' > /etc/systemd/system/postfix.service.d/instances.conf
postfix check  # It makes the queue's folders.
