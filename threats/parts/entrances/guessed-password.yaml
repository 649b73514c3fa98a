title: guessed password that still works
technique: T1110.001
account: '{{ victim }}'
logs:
  /var/log/auth.log: |
    {% for attempt in range(number(3, 8)) %}
    SYSLOG_TIME {{ hostname }} sshd[{{ number(1000, 30000) }}]: Failed password for {{ victim }} from {{ intruder }} port {{ number(40000, 60000) }} ssh2
    {% endfor %}
    SYSLOG_TIME {{ hostname }} sshd[{{ number(1000, 30000) }}]: Accepted password for {{ victim }} from {{ intruder }} port {{ number(40000, 60000) }} ssh2
return_log: 'SYSLOG_TIME {{ hostname }} sshd[{{ number(1000, 30000) }}]: Accepted password for {{ victim }} from {{ intruder }} port {{ number(40000, 60000) }} ssh2'
closed_record: every staff password on this host was reset
open_while:
  # The whole line, since an expiry date shuts the account too.
  - [/etc/shadow, '{{ victim }}:{{ hashes[victim] }}:20000:0:99999:7:::']
  - [/etc/passwd, '/home/{{ victim }}:/bin/bash']
close: passwd -l {{ victim }}
