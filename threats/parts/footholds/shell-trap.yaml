title: trap that fires at logout
technique: T1546.005
fires: at login
needs_root: false
pieces:
  - role: trap line
    path: '{{ home }}/.profile'
    line: true
    # It keeps any trap that was set before it.
    text: trap "({{ launch }}); $(trap -p EXIT | cut -d\' -f2)" EXIT
