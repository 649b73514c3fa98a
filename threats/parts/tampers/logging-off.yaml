title: system logger switched off
technique: T1685
stops: rsyslog.service
pieces:
  - role: override
    path: /etc/systemd/system/rsyslog.service.d/{{ name }}.conf
    opens: true
    mark: ExecStart=/bin/true
    text: |
      [Service]
      ExecStart=
      ExecStart=/bin/true
close: systemctl daemon-reload; systemctl restart rsyslog
doors:
  - name: logging works again
    open_if: fails
    attempts: [{client: log}]
