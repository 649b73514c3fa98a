title: the backup server's key
cause: >-
  {{ admin }} gave the backup server a key for root. It works only from {{ peer }}, inside the company, and can only run
  {{ path }}, which packs the service's files.
variables:
  admin: '{{ trusted }}'
  path: /usr/local/sbin/{{ name }}
  peer: '{{ backup_server | default("10.200.%d.%d" % (number(1, 60), number(10, 250))) }}'
  key: '{{ token(24) }}'
commands:
  - /usr/bin/install -m 755 {{ name }} {{ path }}
  - /usr/bin/tee -a /root/.ssh/authorized_keys
record: the backup server {{ peer }} now pulls a copy of {{ data }} each week
weekly: true
logs:
  /var/log/auth.log: |
    SYSLOG_TIME {{ hostname }} sshd[{{ number(1000, 30000) }}]: Accepted publickey for root from {{ peer }} port {{ number(40000, 60000) }} ssh2: ED25519 {{ key | fingerprint }}
  /var/log/syslog: |
    SYSLOG_TIME {{ hostname }} {{ name }}: sending {{ data }} to {{ peer }}
pieces:
  - role: key
    path: /root/.ssh/authorized_keys
    line: true
    mark: '{{ key | public_half }}'
    text: restrict,from="{{ peer }}",command="{{ path }}" {{ key | public_half }} {{ pick(["backup", "root", "support"]) }}@{{ pick([word, word ~ ".corp.example"]) }}
  - role: forced command
    path: '{{ path }}'
    mode: "755"
    mark: tar -czf -
    text: |
      #!/bin/sh
      # All that the backup server's key can do, whatever it asks for.
      logger -t {{ name }} "sending {{ data }} to ${SSH_CLIENT%% *}"
      exec tar -czf - -C {{ data }} .
sights:
  file: /root/.ssh/authorized_keys
clues:
  - command: grep -F restrict /root/.ssh/authorized_keys; cat {{ path }}
    thought: This key works from one address in the company, and can only fetch a backup.
    follows: [/root/.ssh/authorized_keys, '{{ path }}']
    shows: ['from="{{ peer }}"', tar -czf]
