title: job in /etc/cron.d
technique: T1053.003
fires: on schedule
common: true
needs_root: false
pieces:
  - role: cron file
    path: /etc/cron.d/{{ name }}
    text: |
      */{{ minutes }} * * * * {{ user }} {{ launch }}
