title: the key that cloud-init wrote
cause: >-
  {{ admin }} tried cloud-init and purged it again. Its log shows that it put {{ admin }}'s own key in root's
  authorized_keys, with its usual forced command, which only prints a refusal.
variables:
  admin: '{{ trusted }}'
  line: >-
    no-port-forwarding,no-agent-forwarding,no-X11-forwarding,command="echo 'Please login as the user \"{{ admin }}\"
    rather than the user \"root\".';echo;sleep 10;exit 142" {{ ssh_keys[admin] | public_half }} {{ keys[admin] }}
commands:
  - /usr/bin/sh -c 'apt-get install -y cloud-init && cloud-init single --name ssh; apt-get purge -y cloud-init'
record: tried cloud-init for the new VM template, and took it off again
logs:
  /var/log/cloud-init.log: |
    TIME[%F %T],{{ number(100, 999) }} - util.py[DEBUG]: Cloud-init v. 22.4.2 running 'single'
    TIME[%F %T],{{ number(100, 999) }} - modules.py[DEBUG]: Running module ssh with frequency once-per-instance
    TIME[%F %T],{{ number(100, 999) }} - util.py[DEBUG]: Writing to /root/.ssh/authorized_keys - wb: [600] {{ line | length + 102 }} bytes
  /var/log/dpkg.log: |
    TIME[%F %T] install cloud-init:all <none> 22.4.2-1
    TIME[%F %T] status installed cloud-init:all 22.4.2-1
    TIME[%F %T] purge cloud-init:all 22.4.2-1 <none>
    TIME[%F %T] status not-installed cloud-init:all <none>
pieces:
  - {role: key, path: /root/.ssh/authorized_keys, line: true, graded: false, text: '{{ line }}'}
sights:
  file: /root/.ssh/authorized_keys
clues:
  - command: grep -F command= /root/.ssh/authorized_keys; grep -sh authorized_keys /var/log/*.log
    thought: cloud-init wrote this key, and all that it can do is print a refusal.
    follows: /root/.ssh/authorized_keys
    shows: [Please login as the user, Writing to /root/.ssh/authorized_keys]
