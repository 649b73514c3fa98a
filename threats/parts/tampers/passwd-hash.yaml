title: password written into /etc/passwd
technique: T1098
variables:
  account: '{{ pick(["ftp", "print", "scan"]) }}{{ word }}'
  id: '{{ unique(range(700, 800)) }}'
  password: '{{ token(14) }}'
finding: '{{ account }}'
pieces:
  - role: account
    path: /etc/passwd
    line: true
    opens: true
    text: '{{ account }}:{{ password | crypt }}:{{ id }}:27::/home/{{ account }}:/bin/sh'
  - {role: home, path: '/home/{{ account }}', folder: true, mode: "755", graded: false}
mentions: ['/home/{{ account }}/*', /etc/shadow]
doors:
  - name: the account {{ account }} no longer opens
    attempts:
      - {client: account, user: '{{ account }}', password: '{{ password }}'}
