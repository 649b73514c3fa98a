title: guessed password that still works
technique: T1110.001
variables:
  sshd: '{{ number(1000, 30000) }}'
account: '{{ victim }}'
logs:
  /var/log/auth.log: |
    {% for attempt in range(number(6, 24)) %}
    SYSLOG_TIME {{ hostname }} sshd[{{ sshd | int + attempt * 2 }}]: Failed password for {{ victim }} from {{ intruder }} port {{ number(40000, 60000) }} ssh2
    {% endfor %}
    SYSLOG_TIME {{ hostname }} sshd[{{ sshd | int + 50 }}]: Accepted password for {{ victim }} from {{ intruder }} port {{ number(40000, 60000) }} ssh2
sights:
  login: as {{ victim }} from {{ intruder }}
closed_record: every staff password on this host was reset
clues:
  - command: '{% if wiped %}lastb -w | grep -F {{ intruder }}{% endif %}'
    thought: Their lines are gone from auth.log, but btmp still has the guesses.
    follows: '{{ intruder }}'
    shows: '{{ victim }}'
doors:
  - name: the guessed password no longer opens {{ victim }}
    attempts:
      - {client: password, user: '{{ victim }}', password: '{{ passwords[victim] }}'}
close: passwd -l {{ victim }}
