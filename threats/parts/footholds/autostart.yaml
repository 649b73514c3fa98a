title: XDG autostart entry
technique: T1547.013
fires: never
needs_root: false
pieces:
  - role: autostart entry
    path: '{{ home }}/.config/autostart/{{ name }}.desktop'
    owner: '{{ user }}'
    text: |
      [Desktop Entry]
      Type=Application
      Name={{ description | capitalize }}
      Exec={{ path }}
