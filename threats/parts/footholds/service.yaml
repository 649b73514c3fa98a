title: systemd service
technique: T1543.002
fires: at once
common: true
needs_root: false
unit: '{{ name }}.service'
pieces:
  - role: service unit
    path: /etc/systemd/system/{{ name }}.service
    text: |
      [Unit]
      Description={{ description | capitalize }}

      [Service]
      User={{ user }}
      ExecStart={{ path }}
      Restart=always

      [Install]
      WantedBy=multi-user.target
  - role: service link
    path: /etc/systemd/system/multi-user.target.wants/{{ name }}.service
    link: /etc/systemd/system/{{ name }}.service
    graded: false
