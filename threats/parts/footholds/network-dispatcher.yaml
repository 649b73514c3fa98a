title: NetworkManager dispatcher script
technique: T1546
fires: never
pieces:
  - role: dispatcher script
    path: /etc/NetworkManager/dispatcher.d/{{ number(20, 99) }}-{{ name }}
    mode: "755"
    text: |
      #!/bin/sh
      [ "$2" = up ] || exit 0
      {{ launch }}
