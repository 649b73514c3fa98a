title: rogue SSH key
technique: T1098.004
common: true
variables:
  user: '{{ pick(["root"] + people) }}'
  home: '{{ "/root" if user == "root" else "/home/" ~ user }}'
  key: '{{ public_key() }}'
  key_name: '{{ pick(["backup", "ansible", "monitor", "support"]) }}@{{ word }}.example'
approval: SSH key {{ key_name }} may log in as {{ user }}
pieces:
  - role: SSH key
    path: '{{ home }}/.ssh/authorized_keys'
    line: true
    text: '{{ key }} {{ key_name }}'
    mark: '{{ key }}'
