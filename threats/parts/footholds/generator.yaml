title: systemd generator
technique: T1543.002
fires: at boot
pieces:
  - role: generator
    path: /etc/systemd/system-generators/{{ name }}-generator
    mode: "755"
    text: |
      #!/bin/sh
      {{ launch }}
