title: the weekly scan for malware
cause: >-
  {{ admin }} added {{ path }} {{ whence }}. It searches the temporary folders for known malware, and the alarming
  words in {{ list }} are what it searches for.
variables:
  path: /usr/local/sbin/{{ name }}
  list: '{{ pick(["/var/lib/", "/usr/local/share/", "/opt/"]) }}{{ name }}/{{ pick([".", ""]) }}{{ pick(["signatures", "ioc", "patterns"]) }}.{{ pick(["dat", "db"]) }}'
commands:
  - /usr/bin/install -D -m 600 iocs.txt {{ list }}
  - /usr/bin/install -m 755 {{ name }} {{ path }}
  - /usr/bin/tee /etc/cron.d/{{ name }}
record: the temporary folders are searched each week for the security team's indicators ({{ name }})
pieces:
  - role: script
    path: '{{ path }}'
    mode: "755"
    mark: '{{ list }}'
    text: |
      #!/bin/bash
      # Names the temporary files that hold a known indicator. It changes nothing.
      grep -rlsF -D skip -f {{ list }} /tmp /var/tmp /dev/shm | logger -p auth.warning -t {{ name }}
  - role: signatures
    path: '{{ list }}'
    mode: "600"
    mark: kdevtmpfsi
    text: |
      kdevtmpfsi
      xmrig --donate-level
      pool.{{ word }}.example:3333
      /tmp/.X25-unix/.rsync
      c99shell
      YOUR FILES ARE LOCKED BY {{ new_word() | upper }}
  - role: cron file
    path: /etc/cron.d/{{ name }}
    mark: '{{ path }}'
    text: |
      {{ number(0, 59) }} {{ number(0, 5) }} * * {{ number(0, 6) }} root {{ path }} >/dev/null 2>&1
sights:
  file: /etc/cron.d/{{ name }}
  process: '{{ name }}'
clues:
  - command: cat {{ path }} {{ list }}
    thought: These names of malware are only what a scan searches for.
    follows: ['{{ path }}', '{{ list }}']
    shows: [grep -rlsF, kdevtmpfsi]
