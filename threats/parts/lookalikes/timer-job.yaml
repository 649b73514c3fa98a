title: the timer that records the host's state
cause: >-
  {{ admin }} added the timer {{ job }} {{ whence }}. Its script writes the name and time to {{ output }}, with an exact
  copy of Debian's jq, and sends nothing anywhere.
variables:
  folder: '{{ pick(["/opt/", "/usr/local/lib/", "/var/lib/"]) }}{{ name }}'
  path: '{{ folder }}/{{ name }}{{ pick(["", ".sh"]) }}'
  tools: '{{ folder }}/{{ pick([".bin", ".vendor", "bin"]) }}'
  job: '{{ name }}-{{ pick(["run", "job", "refresh"]) }}'
  output: /var/cache/{{ name }}.json
  ran: '{{ number(90, 840) }}'
units: '{{ job }}.timer'
commands:
  - /usr/bin/install -D /usr/bin/jq {{ tools }}/jq
  - /usr/bin/install -m 755 {{ name }} {{ path }}
  - /usr/bin/cp {{ job }}.service {{ job }}.timer /etc/systemd/system
  - /usr/bin/systemctl enable --now {{ job }}.timer
record: '{{ job }}.timer keeps {{ output }} fresh for the inventory'
pieces:
  - role: script
    path: '{{ path }}'
    mode: "755"
    mark: '{{ output }}'
    text: |
      #!/bin/bash
      # The inventory reads this file. jq is pinned, because its output must not change with an upgrade.
      {{ tools }}/jq -n --arg host "$HOSTNAME" --arg seen "$(date +%FT%R)" '$ARGS.named' > {{ output }}
  - {role: pinned tool, path: '{{ tools }}/jq', base: /usr/bin/jq, mode: "755"}
  - {role: output, path: '{{ output }}', graded: false, age: '{{ ran }}', text: "{\n  \"host\": \"{{ hostname }}\",\n  \"seen\": \"{{ stamp(ran | int, '%FT%R') }}\"\n}\n"}
  - role: timer's service
    path: /etc/systemd/system/{{ job }}.service
    mark: '{{ path }}'
    text: |
      [Unit]
      Description={{ pick(["System task", "Housekeeping", "Maintenance helper", "Inventory"]) }}

      [Service]
      Type=oneshot
      ExecStart=/bin/sh -c '{{ path }} >/dev/null 2>&1'
  - role: timer
    path: /etc/systemd/system/{{ job }}.timer
    mark: '[Timer]'
    text: |
      [Timer]
      OnBootSec=1min
      OnUnitActiveSec={{ pick([15, 20, 30]) }}min
      Unit={{ job }}.service

      [Install]
      WantedBy=timers.target
  - {role: link, path: '/etc/systemd/system/timers.target.wants/{{ job }}.timer', link: '/etc/systemd/system/{{ job }}.timer'}
sights:
  file: /etc/systemd/system/{{ job }}.service
  process: '{{ path.rpartition("/")[2] }}'
clues:
  - command: cat {{ path }}; md5sum {{ tools }}/jq /usr/bin/jq
    thought: This timer's script only writes two facts to a file, and its program is Debian's jq.
    follows: ['{{ path }}', '{{ tools }}/jq']
    shows: The inventory reads this file
