title: line in /etc/crontab
technique: T1053.003
fires: at boot
common: true
needs_root: false
pieces:
  - role: system crontab line
    path: /etc/crontab
    line: true
    text: '@reboot {{ user }} {{ launch }}'
