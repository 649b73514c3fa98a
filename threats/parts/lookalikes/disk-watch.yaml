title: the admin's disk watch
cause: >-
  {{ admin }} wrote {{ path }} to warn of a full disk, and installed it {{ whence }}, as auth.log shows. It only
  reads df and calls logger.
variables:
  folder: '{{ pick(["/usr/local/sbin", "/opt/" ~ name, "/root/.local/bin"]) }}'
  path: '{{ folder }}/{{ name }}{{ pick(["", "", ".sh"]) }}'
  lock: '{{ number(4, 9) }}'
runs: '{{ path }}'
commands:
  - /usr/bin/install -D -m 755 {{ name }} {{ path }}
  - /usr/bin/tee /etc/cron.d/{{ name }}
record: added {{ name }}, which warns before the disk is full
pieces:
  - role: daemon
    path: '{{ path }}'
    mode: "755"
    mark: '[ "$used" -lt "$LIMIT" ] || logger -p daemon.warning -t {{ name }} "/ is $used% full"'
    text: |
      #!/bin/bash
      {{ script_comment(name, ticket, "The disk has filled up twice without a warning.") }}
      exec {{ lock }}< {{ pick([path, '"$0"']) }}
      flock -n {{ lock }} || exit 0
      LIMIT={{ number(80, 95) }}
      while sleep {{ pick([300, 600, 900]) }}; do
          used=$(df --output=pcent / | tr -dc 0-9)
          [ "$used" -lt "$LIMIT" ] || logger -p daemon.warning -t {{ name }} "/ is $used% full"
      done
  - role: cron file
    path: /etc/cron.d/{{ name }}
    mark: '{{ path }}'
    text: |
      {{ pick(["*/3 * * * *", "*/5 * * * *", "*/10 * * * *"]) }} root nohup {{ path }} >/dev/null 2>&1 &
sights:
  process: '{{ path.rpartition("/")[2] }}'
  file: /etc/cron.d/{{ name }}
clues:
  - {command: 'cat {{ path }}', thought: 'This one only warns of a full disk, so it stays.', follows: '{{ path }}', shows: logger}
