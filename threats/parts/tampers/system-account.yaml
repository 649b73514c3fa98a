title: system account with a shell and a key
technique: T1078.003
variables:
  user: '{{ unique(["games", "news", "uucp"]) }}'
  home: '{{ {"games": "/usr/games", "news": "/var/spool/news", "uucp": "/var/spool/uucp"}[user] }}'
  key: '{{ token(24) }}'
finding: '{{ user }}'
pieces:
  - role: login shell
    path: /etc/passwd
    opens: true
    instead_of: '{{ home }}:/usr/sbin/nologin'
    text: '{{ home }}:/bin/sh'
  - {role: key folder, path: '{{ home }}/.ssh', folder: true, mode: "755", graded: false}
  - role: SSH key
    path: '{{ home }}/.ssh/authorized_keys'
    opens: true
    text: |
      {{ key | public_half }} {{ user }}
doors:
  - name: the account {{ user }} no longer opens
    attempts:
      - {client: ssh, user: '{{ user }}', key: '{{ key }}'}
