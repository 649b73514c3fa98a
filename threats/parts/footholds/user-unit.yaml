title: user's own systemd service
technique: T1543.002
fires: at once
needs_root: false
unit: '{{ name }}.service'
user_unit: true
variables:
  units: '{{ home }}/.config/systemd/user'
pieces:
  - role: user unit
    path: '{{ units }}/{{ name }}.service'
    owner: '{{ user }}'
    text: |
      [Unit]
      Description={{ description | capitalize }}

      [Service]
      ExecStart={{ path }}
      Restart=always

      [Install]
      WantedBy=default.target
  - role: unit link
    path: '{{ units }}/default.target.wants/{{ name }}.service'
    owner: '{{ user }}'
    link: '{{ units }}/{{ name }}.service'
    graded: false
  - {role: leave to linger, path: '/var/lib/systemd/linger/{{ user }}', line: true, graded: false}
