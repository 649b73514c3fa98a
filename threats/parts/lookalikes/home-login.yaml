title: a colleague's key for working at home
cause: >-
  {{ trusted }} logs in from home at {{ address }} once a week, and sometimes tries a wrong password first. Their key for
  that machine has been tied to that address for months, and the sessions did no harm.
variables:
  address: '{{ homes[trusted] }}'
  key: '{{ token(24) }}'
  since: '{{ number(60, 300) * 86400 + number(0, 9000) }}'
weekly: true
logs:
  /var/log/auth.log: |
    {% set sshd = number(1000, 30000) %}
    {% set port = number(40000, 60000) %}
    {% for attempt in range(number(0, 3)) %}
    SYSLOG_TIME {{ hostname }} sshd[{{ sshd }}]: Failed password for {{ trusted }} from {{ address }} port {{ port }} ssh2
    {% endfor %}
    SYSLOG_TIME {{ hostname }} sshd[{{ sshd + 4 }}]: Accepted publickey for {{ trusted }} from {{ address }} port {{ port + 2 }} ssh2: ED25519 {{ key | fingerprint }}
pieces:
  - role: key
    path: /home/{{ trusted }}/.ssh/authorized_keys
    line: true
    graded: false
    age: '{{ since }}'
    text: from="{{ address }}" {{ key | public_half }} {{ trusted }}@home
  - role: note
    path: /home/{{ trusted }}/.project
    owner: '{{ trusted }}'
    graded: false
    age: '{{ since }}'
    text: |
      I am often on call from home. My provider gives me a fixed address, {{ address }}.
sights:
  login: as {{ trusted }} from {{ address }}
clues:
  - command: find /home/{{ trusted }} -type f -printf '%CF %p\n'; grep -rIF {{ address }} /home/{{ trusted }}
    thought: This outside address is a colleague's home. A key was tied to it long before the alert.
    follows: '{{ address }}'
    shows: '{{ trusted }}@home'
