title: rogue account
technique: T1136.001
common: true
variables:
  account: '{{ pick(["svc", "ops", "adm"]) }}{{ word }}'
  id: '{{ unique(range(1100, 1200)) }}'
  password: '{{ token(14) }}'
finding: '{{ account }}'
pieces:
  - role: account
    path: /etc/passwd
    line: true
    opens: true
    text: '{{ account }}:x:{{ id }}:100::/home/{{ account }}:/bin/sh'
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
