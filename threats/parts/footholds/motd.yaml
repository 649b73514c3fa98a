title: message-of-the-day script
technique: T1037
fires: at login
pieces:
  - role: motd script
    path: /etc/update-motd.d/{{ number(20, 99) }}-{{ name }}
    mode: "755"
    text: |
      #!/bin/sh
      {{ launch }}
