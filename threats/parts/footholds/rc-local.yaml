title: line in rc.local
technique: T1037.004
fires: at boot
common: true
pieces:
  - role: rc.local line
    path: /etc/rc.local
    line: true
    mode: "755"
    header: '#!/bin/sh'
    text: '{{ launch }}'
    resident: mkdir -p /run/{{ service }}
