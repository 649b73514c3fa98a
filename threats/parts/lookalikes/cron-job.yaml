title: the cron job that watches the service's log
cause: >-
  {{ admin }} put {{ path }} in root's crontab {{ whence }}. It only warns when the service's log has grown too large.
variables:
  path: '{{ pick(["/root/.local/bin", "/root/.bin", "/usr/local/bin"]) }}/{{ name }}{{ pick(["", ".sh"]) }}'
commands:
  - /usr/bin/install -D -m 755 {{ name }} {{ path }}
  - /usr/bin/crontab -e
record: '{{ name }} warns if {{ service_log }} runs away again'
pieces:
  - role: script
    path: '{{ path }}'
    mode: "755"
    mark: '{{ service_log }}'
    text: |
      #!/bin/sh
      size=$(stat -c %s {{ service_log }}) || exit
      [ "$size" -lt {{ number(2, 9) }}00000000 ] || logger -p daemon.warning -t {{ name }} "the log of {{ service }} has $size bytes"
  - role: crontab line
    path: /var/spool/cron/crontabs/root
    line: true
    mode: "600"
    group: crontab
    mark: '{{ path }}'
    text: '*/{{ pick([3, 4, 5, 10]) }} * * * * {{ pick(["", "nohup "]) }}{{ path }} >/dev/null 2>&1'
sights:
  file: /var/spool/cron/crontabs/root
  process: '{{ path.rpartition("/")[2] }}'
clues:
  - {command: 'cat {{ path }}', thought: 'This job only checks the size of a log, so it stays.', follows: '{{ path }}', shows: stat -c}
