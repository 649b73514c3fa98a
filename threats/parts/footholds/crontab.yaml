title: line in a user's crontab
technique: T1053.003
fires: on schedule
common: true
needs_root: false
pieces:
  - role: crontab line
    path: /var/spool/cron/crontabs/{{ user }}
    line: true
    mode: "600"
    owner: '{{ user }}'
    group: crontab
    text: '*/{{ minutes }} * * * * {{ launch }}'
    resident: '{% if user == "root" or user in people %}40 2 * * * du -s {{ home }} > {{ home }}/.disk-usage{% endif %}'
