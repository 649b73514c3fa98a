title: shell history switched off
technique: T1690
variables:
  user: '{{ pick(["root", account if account in people else "root"]) }}'
pieces:
  - role: history setting
    path: /etc/profile.d/{{ name }}.sh
    mark: HISTFILE=/dev/null
    text: |
      [ "$USER" != {{ user }} ] || export HISTFILE=/dev/null
