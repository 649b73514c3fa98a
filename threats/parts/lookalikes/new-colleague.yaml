title: the new colleague {{ account }}
cause: >-
  {{ admin }} added {{ account }}, a new colleague, {{ whence }}. The account has no sudo and no password, and has
  logged in only from the office.
account: '{{ pick(["tariq", "ines", "weili", "olga", "kofi", "maya", "dmitri", "yusuf", "elif", "marek"]) }}'
variables:
  admin: '{{ trusted }}'
  key: '{{ token(24) }}'
commands:
  - /usr/sbin/useradd -m -u {{ uid }} -s /bin/bash -c {{ account | title }} {{ account }}
  - /usr/bin/install -D -m 600 -o {{ account }} {{ account }}.pub /home/{{ account }}/.ssh/authorized_keys
record: '{{ account }} has joined the team, and needs to read the logs of {{ service }}'
weekly: true
logs:
  /var/log/auth.log: |
    SYSLOG_TIME {{ hostname }} sshd[{{ number(1000, 30000) }}]: Accepted publickey for {{ account }} from {{ pick(office) }} port {{ number(40000, 60000) }} ssh2: ED25519 {{ key | fingerprint }}
pieces:
  - {role: account, path: /etc/passwd, line: true, mark: '{{ account }}:x:{{ uid }}:', text: '{{ account }}:x:{{ uid }}:{{ uid }}:{{ account | title }}:/home/{{ account }}:/bin/bash'}
  - {role: password, path: /etc/shadow, line: true, graded: false, text: '{{ account }}:!::0:99999:7:::'}
  - {role: group, path: /etc/group, line: true, graded: false, text: '{{ account }}:x:{{ uid }}:'}
  - {role: group, path: /etc/gshadow, line: true, graded: false, text: '{{ account }}:!::'}
  - {role: profile, path: '/home/{{ account }}/.profile', base: /etc/skel/.profile, owner: '{{ account }}', graded: false}
  - {role: profile, path: '/home/{{ account }}/.bashrc', base: /etc/skel/.bashrc, owner: '{{ account }}', graded: false}
  - role: key
    path: /home/{{ account }}/.ssh/authorized_keys
    mode: "600"
    owner: '{{ account }}'
    graded: false
    text: |
      {{ key | public_half }} {{ account }}@corp.example
checks:
  - name: '{{ account }} can log in'
    attempts: [{client: ssh, user: '{{ account }}', key: '{{ key }}', source: '{{ office[0] }}'}]
sights:
  file: /etc/passwd
clues:
  - command: zgrep -hw {{ account }} /var/log/auth.log* | tail -n 12; id {{ account }}
    thought: An admin made this account, and it is used only from the office.
    follows: /home/{{ account }}
    shows: Accepted publickey for {{ account }}
