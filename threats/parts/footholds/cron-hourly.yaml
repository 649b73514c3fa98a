title: script in /etc/cron.hourly
technique: T1053.003
fires: on an event
pieces:
  - role: hourly script
    path: /etc/cron.hourly/{{ name }}
    mode: "755"
    text: |
      #!/bin/sh
      {{ launch }}
