title: udev rule
technique: T1546.017
fires: never
pieces:
  - role: udev rule
    path: /etc/udev/rules.d/{{ number(20, 99) }}-{{ name }}.rules
    text: |
      ACTION=="add", SUBSYSTEM=="net", RUN+="/bin/sh -c '{{ launch }}'"
