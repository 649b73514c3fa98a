title: second account with uid 0
technique: T1136.001
common: true
variables:
  account: '{{ pick(["sys", "adm", "rescue"]) }}{{ word }}'
  id: '{{ unique(range(1200, 1300)) }}'
  password: '{{ token(14) }}'
finding: '{{ account }}'
pieces:
  - role: account
    path: /etc/passwd
    line: true
    opens: true
    text: '{{ account }}:x:0:{{ id }}::/home/{{ account }}:/bin/sh'
  - role: password
    path: /etc/shadow
    line: true
    opens: true
    mark: '{{ account }}:{{ password | crypt }}:'
    text: '{{ account }}:{{ password | crypt }}::0:99999:7:::'
  - {role: home, path: '/home/{{ account }}', folder: true, mode: "755", graded: false}
mentions: ['/home/{{ account }}/*', /etc/shadow]
doors:
  - name: the account {{ account }} no longer opens
    attempts:
      - {client: account, user: '{{ account }}', password: '{{ password }}'}
