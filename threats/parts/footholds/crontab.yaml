title: line in a user's crontab
technique: T1053.003
fires: on schedule
common: true
needs_root: false
log: 'CRON[{{ number(1000, 30000) }}]: ({{ user }}) CMD ({{ launch }})'
pieces:
  - role: crontab line
    path: /var/spool/cron/crontabs/{{ user }}
    line: true
    mode: "600"
    owner: '{{ user }}'
    text: '*/{{ minutes }} * * * * {{ launch }}'
    resident: 40 2 * * * du -s {{ home }} > {{ home }}/.disk-usage
