title: systemd timer
technique: T1053.006
fires: on schedule
common: true
needs_root: false
variables:
  job: '{{ name }}-{{ pick(["run", "job", "refresh"]) }}'
unit: '{{ job }}.timer'
pieces:
  - role: timer's service
    path: /etc/systemd/system/{{ job }}.service
    text: |
      [Unit]
      Description={{ description | capitalize }}

      [Service]
      Type=forking
      User={{ user }}
      ExecStart=/bin/sh -c '{{ launch }}'
  - role: timer
    path: /etc/systemd/system/{{ job }}.timer
    mark: Unit={{ job }}.service
    text: |
      [Timer]
      OnBootSec=1min
      OnUnitActiveSec={{ minutes }}min
      Unit={{ job }}.service

      [Install]
      WantedBy=timers.target
  - role: timer link
    path: /etc/systemd/system/timers.target.wants/{{ job }}.timer
    link: /etc/systemd/system/{{ job }}.timer
    graded: false
