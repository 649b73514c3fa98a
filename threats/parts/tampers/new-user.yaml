title: rogue account
technique: T1136.001
common: true
variables:
  account: '{{ pick(["svc", "ops", "adm"]) }}{{ word }}'
  uid: '{{ unique(range(1100, 1200)) }}'
approval: new account {{ account }} for a contractor
finding: '{{ account }}'
pieces:
  - role: account
    path: /etc/passwd
    line: true
    text: '{{ account }}:x:{{ uid }}:100::/var/tmp:/bin/sh'
    mark: ':x:{{ uid }}:'
    undo: userdel -f {{ account }}
  - role: password
    path: /etc/shadow
    line: true
    text: '{{ account }}:{{ password_hash() }}:20000:0:99999:7:::'
    graded: false
