title: sudo without a password
technique: T1548.003
common: true
variables:
  user: '{{ pick(people[2:] + [service_user]) }}'
approval: '{{ user }} may use sudo without a password, through the rule file {{ name }}'
pieces:
  - role: sudo rule
    path: /etc/sudoers.d/{{ name }}
    mode: "440"
    mark: 'NOPASSWD: ALL'
    text: |
      {{ user }} ALL=(root) NOPASSWD: ALL
