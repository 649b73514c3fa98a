title: password written into /etc/passwd
technique: T1098
variables:
  account: '{{ pick(["ftp", "print", "scan"]) }}{{ word }}'
  hash: '{{ password_hash() }}'
approval: legacy account {{ account }}, whose password must stay in /etc/passwd
finding: '{{ account }}'
pieces:
  - role: account with a password
    path: /etc/passwd
    line: true
    text: '{{ account }}:{{ hash }}:{{ unique(range(700, 800)) }}:27::/var/tmp:/bin/sh'
    mark: ':{{ hash }}:'
