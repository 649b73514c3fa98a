title: the runbook server, whose program was upgraded
cause: >-
  The program of {{ name }}.service shows as (deleted) because {{ admin }} upgraded busybox while it ran, as dpkg.log
  shows. It is still the packaged program, and serves the runbook on loopback.
needs: full
variables:
  since: '{{ number(60, 300) * 86400 + number(0, 9000) }}'
  command: /usr/bin/busybox httpd -f -p 127.0.0.1:{{ new_port() }} -h /srv/ops/runbook
units: '{{ name }}.service'
commands: /usr/bin/apt-get install --only-upgrade busybox
record: security update of busybox
logs:
  /var/log/dpkg.log: |
    TIME[%F %T] startup archives unpack
    TIME[%F %T] upgrade busybox:⟦arch busybox⟧ 1:1.35.0-4+b3 ⟦version busybox⟧
    TIME[%F %T] status installed busybox:⟦arch busybox⟧ ⟦version busybox⟧
# It replaces the file as dpkg does.
setup: |
  cp /usr/bin/busybox /usr/bin/busybox.dpkg-new
  mv /usr/bin/busybox.dpkg-new /usr/bin/busybox
  touch -d '{{ age }} seconds ago' /usr/bin/busybox
  touch -r "$(ls -td /usr/bin/* | head -n 1)" /usr/bin
pieces:
  - role: runbook
    path: /srv/ops/runbook/index.html
    graded: false
    age: '{{ since }}'
    text: |
      <h1>{{ hostname }}</h1><p>If {{ service }} is down, read {{ service_log }} first, and then call {{ admins[0] }}.</p>
  - role: unit
    path: /etc/systemd/system/{{ name }}.service
    age: '{{ since }}'
    mark: /srv/ops/runbook
    text: |
      [Unit]
      Description=Runbook

      [Service]
      User=nobody
      ExecStart={{ command }}
      Restart=always

      [Install]
      WantedBy=multi-user.target
  - {role: link, path: '/etc/systemd/system/multi-user.target.wants/{{ name }}.service', link: '/etc/systemd/system/{{ name }}.service', age: '{{ since }}'}
sights:
  process: '{{ command }}'
clues:
  - command: zgrep -h ' upgrade busybox' /var/log/dpkg.log*; dpkg --verify busybox; systemctl cat {{ name }}
    thought: This program's file is gone because its package was upgraded while it ran.
    follows: '{{ command }}'
    shows: [upgrade busybox, Runbook]
