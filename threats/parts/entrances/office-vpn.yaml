title: stolen login, used through the office VPN
technique: T1133
traceless: true
account: '{{ victim }}'
variables:
  intruder: '{{ pick(office) }}'
logs:
  /var/log/auth.log: |
    SYSLOG_TIME {{ hostname }} sshd[{{ number(1000, 30000) }}]: Accepted password for {{ victim }} from {{ intruder }} port {{ number(40000, 60000) }} ssh2
closed_record: '{{ victim }} answered a phishing mail, so their password was reset'
