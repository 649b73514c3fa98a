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
    undo: dpkg --purge {{ package }}
  - role: package
    path: /var/lib/dpkg/status
    line: true
    text: '{% include "package.j2" %}'
    graded: false
doors:
  - name: the package {{ package }} is no longer installed
    attempts:
      - says: ask dpkg for the package
        client: local
        send: dpkg-query --show --showformat '${db:Status-Status}' {{ package }}
        expect: ^(installed|half|unpacked)
