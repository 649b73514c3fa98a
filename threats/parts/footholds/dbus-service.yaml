title: D-Bus service
technique: T1543
fires: never
pieces:
  - role: D-Bus service
    path: /usr/share/dbus-1/system-services/example.corp.{{ word }}.service
    text: |
      [D-BUS Service]
      Name=example.corp.{{ word }}
      Exec={{ path }}
      User=root
