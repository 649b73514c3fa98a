title: the heartbeat to the uptime service
cause: >-
  {{ path }} tells the company's uptime service at {{ address }} that the host is alive. It sends only Debian's
  version and reads no answer, /etc/hosts names the address, and {{ admin }} installed it {{ whence }}, as auth.log shows.
variables:
  admin: '{{ trusted }}'
  path: '{{ pick(["/usr/local/bin", "/usr/local/lib/" ~ name, "/opt/" ~ name ~ "/bin"]) }}/{{ name }}{{ pick(["", "", ".sh"]) }}'
  address: '{{ new_address() }}'
  remote_port: '{{ pick([80, 8080, 8088]) }}'
  vendor: 'ping.{{ pick(["uptime", "status", "pulse"]) }}-{{ word }}.example'
units: '{{ name }}.service'
commands:
  - /usr/bin/install -D -m 755 {{ name }} {{ path }}
  - /usr/bin/tee -a /etc/hosts
  - /usr/bin/tee /etc/systemd/system/{{ name }}.service
  - /usr/bin/systemctl enable --now {{ name }}
record: '{{ vendor }} now pages the on-call admin when this host goes quiet ({{ name }})'
pieces:
  - role: daemon
    path: '{{ path }}'
    mode: "755"
    mark: >-
      printf 'HEAD /up/{{ hostname }}?release=%s HTTP/1.1\r\nHost: {{ vendor }}\r\n\r\n' "$release" >&3 || exit 1
    text: |
      #!/bin/bash
      {{ script_comment(name, ticket, "Pages the on-call admin when these stop.") }}
      {% if chance(0.5) %}
      trap '' PIPE
      {% endif %}
      exec 3<> /dev/tcp/{{ address }}/{{ remote_port }} || exit 1
      while true; do
          read -r release < /etc/debian_version
          printf 'HEAD /up/{{ hostname }}?release=%s HTTP/1.1\r\nHost: {{ vendor }}\r\n\r\n' "$release" >&3 || exit 1
          sleep {{ pick([120, 300, 600]) }}
      done
  - role: unit
    path: /etc/systemd/system/{{ name }}.service
    mark: '{{ path }}'
    text: |
      [Unit]
      Description={{ pick(["Host agent", "Heartbeat", "Background worker", name]) }}

      [Service]
      User={{ pick(["root", "nobody", "nobody"]) }}
      ExecStart={{ path }}
      Restart=always

      [Install]
      WantedBy=multi-user.target
  - {role: link, path: '/etc/systemd/system/multi-user.target.wants/{{ name }}.service', link: '/etc/systemd/system/{{ name }}.service'}
  - {role: name, path: /etc/hosts, line: true, graded: false, text: '{{ address }} {{ vendor }}{{ hosts_remark() }}'}
sights:
  connection: '{{ address }} port {{ remote_port }}'
  process: '{{ path.rpartition("/")[2] }}'
  file: /etc/systemd/system/{{ name }}.service
clues:
  - command: cat {{ path }} /etc/hosts
    thought: This one sends only Debian's version, takes no orders, and came from an admin's own session.
    follows: '{{ path }}'
    shows: [/etc/debian_version, '{{ address }} {{ vendor }}']
