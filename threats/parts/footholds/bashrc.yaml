title: line in a user's .bashrc
technique: T1546.004
fires: at login
common: true
needs_root: false
pieces:
  - role: .bashrc line
    path: '{{ home }}/.bashrc'
    line: true
    text: '({{ launch }})'
