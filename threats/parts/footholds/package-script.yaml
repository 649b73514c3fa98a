title: package maintainer script
technique: T1546.016
fires: on an event
variables:
  package: lib{{ new_word() }}{{ number(1, 6) }}
trigger: dpkg-reconfigure -f noninteractive {{ package }}
pieces:
  - role: maintainer script
    path: /var/lib/dpkg/info/{{ package }}.postinst
    mode: "755"
    text: |
      #!/bin/sh
      {{ launch }}
  - role: file list
    path: /var/lib/dpkg/info/{{ package }}.list
    text: "/.\n"
    graded: false
  - role: package
    path: /var/lib/dpkg/status
    line: true
    text: '{% include "package.j2" %}'
    graded: false
