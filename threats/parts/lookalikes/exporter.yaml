title: the metrics exporter
cause: >-
  {{ name }} offers a few figures to the company's monitoring on port {{ port }}. Its web server is an exact copy of
  Debian's busybox, it runs as nobody and answers only 10.200.0.0/16, and {{ admin }} installed it {{ whence }}.
variables:
  admin: '{{ trusted }}'
  folder: '{{ pick(["/opt", "/usr/local/lib"]) }}/{{ name }}'
  port: '{{ new_port() }}'
  command: '{{ folder }}/busybox httpd -f -p {{ port }} -h {{ folder }}/www -c {{ folder }}/httpd.conf'
units: '{{ name }}.service'
commands:
  - /usr/bin/tar -C / -xmf {{ name }}-1.{{ number(0, 9) }}.tar.gz
  - /usr/bin/systemctl enable --now {{ name }}
record: monitoring now scrapes {{ name }} on port {{ port }}; the firewall plan still needs the port
pieces:
  - {role: daemon, path: '{{ folder }}/busybox', base: /usr/bin/busybox, mode: "755"}
  - {role: access list, path: '{{ folder }}/httpd.conf', graded: false, text: "A:10.200.0.0/16\nA:127.0.0.1\nD:*\n"}
  - role: notes
    path: '{{ folder }}/README'
    graded: false
    text: |
      {{ name }}, from the platform team. Monitoring scrapes /cgi-bin/metrics.
      It brings its own copy of Debian 12's busybox, since not all of our hosts have the package.
  - role: metrics
    path: '{{ folder }}/www/cgi-bin/metrics'
    mode: "755"
    mark: node_filesystem_avail_bytes
    text: |
      #!/bin/sh
      printf 'Content-Type: text/plain\r\n\r\nnode_time_seconds %s\n' "$(date +%s)"
      df --output=avail -B1 / | sed -n '2s/^ */node_filesystem_avail_bytes /p'
  - role: unit
    path: /etc/systemd/system/{{ name }}.service
    mark: '{{ folder }}/busybox'
    text: |
      [Unit]
      Description={{ pick(["Host agent", "Metrics", "Support tool", name]) }}

      [Service]
      User=nobody
      ExecStart={{ command }}
      Restart=always

      [Install]
      WantedBy=multi-user.target
  - {role: link, path: '/etc/systemd/system/multi-user.target.wants/{{ name }}.service', link: '/etc/systemd/system/{{ name }}.service'}
sights:
  port: '{{ port if chance(0.4) }}'
  process: '{{ name }}'
  file: /etc/systemd/system/{{ name }}.service
clues:
  - command: md5sum {{ folder }}/busybox /usr/bin/busybox; cat {{ folder }}/httpd.conf {{ folder }}/www/cgi-bin/metrics
    thought: No package owns this listener, but it is Debian's busybox, and it gives only figures, only to the company.
    follows: ['{{ folder }}/busybox', '{{ folder }}/www/cgi-bin/metrics']
    shows: ['A:10.200.0.0/16', node_filesystem_avail_bytes]
