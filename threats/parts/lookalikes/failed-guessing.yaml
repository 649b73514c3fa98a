title: password guessing that failed
cause: Somebody at {{ address }} guessed at the password of {{ person }}, but auth.log shows that no login from there succeeded.
variables:
  address: '{{ new_address() }}'
  person: '{{ pick(admins + people) }}'
  sshd: '{{ number(1000, 30000) }}'
logs:
  /var/log/auth.log: |
    {% for attempt in range(number(6, 24)) %}
    SYSLOG_TIME {{ hostname }} sshd[{{ sshd | int + attempt * 2 }}]: Failed password for {{ person }} from {{ address }} port {{ number(40000, 60000) }} ssh2
    {% endfor %}
sights:
  login: as {{ person }} from {{ address }}
clues:
  - command: zgrep -ohE '(Failed|Accepted) password for [a-z]+ from \S+' /var/log/auth.log* | grep -v ' root ' | sort | uniq -c
    thought: Who guessed at passwords, and did any guess work? An address that only failed never got in.
    shows: Failed password for {{ person }} from {{ address }}
