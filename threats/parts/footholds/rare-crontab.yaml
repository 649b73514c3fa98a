title: crontab lines that are days apart
technique: T1053.003
fires: on an event
needs_root: false
pieces:
  - role: crontab line
    path: /var/spool/cron/crontabs/{{ user }}
    line: true
    mode: "600"
    owner: '{{ user }}'
    group: crontab
    text: |
      {{ number(0, 59) }} {{ number(0, 7) }} * * {{ pick(["0", "3", "2,5"]) }} {{ launch }}
      @reboot {{ launch }}
