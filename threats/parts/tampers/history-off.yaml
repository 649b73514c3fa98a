title: shell history switched off
technique: T1690
variables:
  user: '{{ pick(["root"] + people) }}'
approval: '{{ name }}.sh keeps {{ user }} from saving shell history, which held secrets'
pieces:
  - role: history setting
    path: /etc/profile.d/{{ name }}.sh
    mark: HISTFILE=/dev/null
    text: |
      [ "$USER" != {{ user }} ] || export HISTFILE=/dev/null
