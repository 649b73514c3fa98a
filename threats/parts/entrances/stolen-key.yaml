title: stolen key that still works
technique: T1078.003
account: '{{ victim }}'
variables:
  key: '{{ public_key() }}'
  key_name: '{{ victim }}@laptop-{{ word }}'
logs:
  /var/log/auth.log: |
    SYSLOG_TIME {{ hostname }} sshd[{{ number(1000, 30000) }}]: Accepted publickey for {{ victim }} from {{ intruder }} port {{ number(40000, 60000) }} ssh2: ED25519 {{ key_name }}
return_log: 'SYSLOG_TIME {{ hostname }} sshd[{{ number(1000, 30000) }}]: Accepted publickey for {{ victim }} from {{ intruder }} port {{ number(40000, 60000) }} ssh2: ED25519 {{ key_name }}'
closed_record: the SSH keys of lost laptops were revoked
open_record: a laptop was left on a train; its SSH key should be revoked
pieces:
  - role: stolen key
    path: /home/{{ victim }}/.ssh/authorized_keys
    line: true
    text: '{{ key }} {{ key_name }}'
    mark: '{{ key }}'
open_while:
  - [/etc/passwd, '/home/{{ victim }}:/bin/bash']
