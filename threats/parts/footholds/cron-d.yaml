title: job in /etc/cron.d
technique: T1053.003
fires: on schedule
common: true
needs_root: false
log: 'CRON[{{ number(1000, 30000) }}]: ({{ user }}) CMD ({{ launch }})'
pieces:
  - role: cron file
    path: /etc/cron.d/{{ name }}
    text: |
      */{{ minutes }} * * * * {{ user }} {{ launch }}
