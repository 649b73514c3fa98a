title: second account with uid 0
technique: T1136.001
common: true
variables:
  account: '{{ pick(["sys", "adm", "rescue"]) }}{{ word }}'
  gid: '{{ unique(range(1200, 1300)) }}'
approval: break-glass account {{ account }} with uid 0
finding: '{{ account }}'
pieces:
  - role: uid 0 account
    path: /etc/passwd
    line: true
    text: '{{ account }}:x:0:{{ gid }}::/var/tmp:/bin/sh'
    mark: ':0:{{ gid }}:'
