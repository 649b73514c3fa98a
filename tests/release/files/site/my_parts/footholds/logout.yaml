title: line in a user's .bash_logout
technique: T1546.004
fires: at login
pieces:
  - role: logout line
    path: '{{ home }}/.bash_logout'
    line: true
    text: '({{ launch }})'
