title: SysV init script
technique: T1037
fires: at boot
variables:
  script: '{{ name }}-boot'
  enabled: /etc/rc2.d/S{{ number(10, 99) }}{{ script }}
pieces:
  - role: init script
    path: /etc/init.d/{{ script }}
    mode: "755"
    undo: rm -f /etc/init.d/{{ script }} /etc/rc2.d/S*{{ script }}
    text: |
      #!/bin/sh
      [ "$1" = start ] || exit 0
      {{ launch }}
  - role: run level link
    path: '{{ enabled }}'
    link: /etc/init.d/{{ script }}
    graded: false
