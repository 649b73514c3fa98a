title: git hook
technique: T1546
fires: on an event
variables:
  repository: /srv/{{ new_word() }}-config
trigger: git -C {{ repository }} -c user.name=ops -c user.email=ops@corp.example commit --allow-empty -m sync
pieces:
  - role: git hook
    path: '{{ repository }}/.git/hooks/post-commit'
    mode: "755"
    text: |
      #!/bin/sh
      {{ launch }}
  - {role: repository, path: '{{ repository }}/.git/HEAD', text: "ref: refs/heads/main\n", graded: false}
  - {role: repository, path: '{{ repository }}/.git/objects/info/packs', text: "\n", graded: false}
  - {role: repository, path: '{{ repository }}/.git/refs/.keep', text: "\n", graded: false}
