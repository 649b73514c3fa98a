title: rogue SSH key
technique: T1098.004
common: true
variables:
  user: '{{ pick(["root", "root"] + people) }}'
  home: '{{ "/root" if user == "root" else "/home/" ~ user }}'
  key: '{{ token(24) }}'
  key_name: '{{ key_comment(user) }}'
pieces:
  - role: SSH key
    path: '{{ home }}/.ssh/authorized_keys'
    line: true
    opens: true
    mode: "600"
    owner: '{{ user }}'
    text: '{{ key | public_half }} {{ key_name }}'
    mark: '{{ key | public_half }}'
doors:
  - name: the planted key no longer opens {{ user }}
    attempts:
      - {client: ssh, user: '{{ user }}', key: '{{ key }}'}
      - says: log in with that key as another user who now has it
        client: ssh
        each: grep -lF '{{ key | public_half }}' /root/.ssh/* /home/*/.ssh/* | sed -E 's#^(/home)?/([^/]+)/.*#\2#'
        user: <each>
        key: '{{ key }}'
