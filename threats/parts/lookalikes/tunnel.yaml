title: the standing tunnel to the log store
cause: >-
  {{ admin }} set up {{ name }}.service {{ whence }}. It is Debian's own ssh, it goes to {{ peer }},
  {{ "the office's gateway" if peer in office else "inside the company" }}, and it only brings the log store's port to
  this host's loopback, so it lets nobody in.
needs: full
variables:
  admin: '{{ trusted }}'
  peer: '{{ pick([office[1], "10.200.%d.%d" % (number(121, 180), number(10, 250))]) }}'
  remote_port: "22"
  command: ssh -N -L {{ new_port() }}:logs.corp.example:9200 {{ pick(["svc", "relay", "support", "jump"]) }}@{{ peer }}
units: '{{ name }}.service'
commands:
  - /usr/bin/ssh-keygen -t ed25519 -f /root/.ssh/id_{{ word }}
  - /usr/bin/tee /etc/systemd/system/{{ name }}.service
  - /usr/bin/systemctl enable --now {{ name }}
record: '{{ name }} keeps a tunnel to the log store open, through {{ peer }}'
pieces:
  - {role: key, path: '/root/.ssh/id_{{ word }}', mode: "600", graded: false, text: '{{ token(24) | private_half }}'}
  - role: unit
    path: /etc/systemd/system/{{ name }}.service
    mark: '{{ peer }}'
    text: |
      [Unit]
      Description={{ pick(["Support tool", "Tunnel to the log store", name]) }}

      [Service]
      ExecStart=/usr/bin/{{ command }} -i /root/.ssh/id_{{ word }} -o BatchMode=yes
      Restart=always

      [Install]
      WantedBy=multi-user.target
  - {role: link, path: '/etc/systemd/system/multi-user.target.wants/{{ name }}.service', link: '/etc/systemd/system/{{ name }}.service'}
checks:
  - name: the tunnel runs
    attempts:
      - {says: 'find the tunnel running', client: local, send: 'systemctl is-active {{ name }}', expect: '^activ'}
sights:
  connection: '{{ peer ~ " port 22" if peer in office }}'
  process: '{{ command }}'
  file: /etc/systemd/system/{{ name }}.service
clues:
  - command: cat /etc/systemd/system/{{ name }}.service; dpkg --verify openssh-client
    thought: This tunnel is Debian's ssh. It goes to the company, and forwards outwards only.
    follows: /etc/systemd/system/{{ name }}.service
    shows: ssh -N -L
