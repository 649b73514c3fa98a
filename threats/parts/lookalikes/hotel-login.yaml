title: a colleague's login from a hotel
cause: >-
  {{ trusted }} logged in from a hotel at {{ address }}, with the same key as from the office. Their .plan had announced
  the trip, and the session only read the service's log.
variables:
  address: '{{ new_address() }}'
  city: '{{ pick(["Lisbon", "Brussels", "Tallinn", "Nairobi", "Osaka", "Toronto"]) }}'
  planned: '{{ age + number(3 * 86400, 9 * 86400) }}'
logs:
  /var/log/auth.log: |
    SYSLOG_TIME {{ hostname }} sshd[{{ number(1000, 30000) }}]: Accepted publickey for {{ trusted }} from {{ address }} port {{ number(40000, 60000) }} ssh2: ED25519 {{ ssh_keys[trusted] | fingerprint }}
    SYSLOG_TIME {{ hostname }} sudo: {{ "%8s" % trusted }} : TTY=pts/0 ; PWD=/home/{{ trusted }} ; USER=root ; COMMAND=/usr/bin/tail -n 50 {{ service_log }}
  /home/{{ trusted }}/.bash_history: |
    curl ifconfig.example  # {{ address }}: ask why the VPN does not work from this hotel
    sudo tail -n 50 {{ service_log }}
pieces:
  - role: plan
    path: /home/{{ trusted }}/.plan
    owner: '{{ trusted }}'
    graded: false
    age: '{{ planned }}'
    text: |
      {{ stamp(age, "%a %d %b") }}: in {{ city }} for the {{ pick(["conference", "customer visit", "team meeting"]) }}, but still on call.
sights:
  login: as {{ trusted }} from {{ address }}
clues:
  - command: cat /home/{{ trusted }}/.plan; grep -F {{ address }} /home/{{ trusted }}/.bash_history
    thought: This login from outside used its owner's usual key, on a trip that was planned, and changed nothing.
    follows: '{{ address }}'
    shows: ['{{ city }}', hotel]
