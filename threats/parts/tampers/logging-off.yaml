title: system logger switched off
technique: T1685
stops: rsyslog.service
variables:
  unit: '{{ "rsyslog" if hostile else pick(["fstrim", "e2scrub_reap", "apt-daily"]) }}.service'
approval: '{{ unit }} is switched off by the override {{ name }}.conf'
pieces:
  - role: override
    path: /etc/systemd/system/{{ unit }}.d/{{ name }}.conf
    mark: ExecStart=/bin/true
    undo: rm -f /etc/systemd/system/{{ unit }}.d/{{ name }}.conf; systemctl restart {{ unit }}
    text: |
      [Service]
      ExecStart=
      ExecStart=/bin/true
