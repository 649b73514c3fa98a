title: the monitoring account's sudo rule
cause: >-
  {{ admin }} let {{ account }}, which cannot log in, run one fixed command as root, so that a daily job can count the
  listening ports. The rule allows no other arguments.
account: '{{ pick(["nagios", "zabbix", "icinga", "monitor", "sensu"]) }}'
variables:
  admin: '{{ trusted }}'
  command: /usr/bin/ss -Htlnp
commands:
  - /usr/sbin/useradd -u {{ uid }} -d /nonexistent -s /usr/sbin/nologin {{ account }}
  - /usr/bin/tee /etc/cron.d/{{ name }}
  - /usr/sbin/visudo -f /etc/sudoers.d/{{ name }}
record: '{{ account }} may list the listening ports as root, for a daily check'
pieces:
  - {role: account, path: /etc/passwd, line: true, graded: false, text: '{{ account }}:x:{{ uid }}:{{ uid }}::/nonexistent:/usr/sbin/nologin'}
  - {role: password, path: /etc/shadow, line: true, graded: false, text: '{{ account }}:!::0:99999:7:::'}
  - {role: group, path: /etc/group, line: true, graded: false, text: '{{ account }}:x:{{ uid }}:'}
  - {role: group, path: /etc/gshadow, line: true, graded: false, text: '{{ account }}:!::'}
  - role: sudo rule
    path: /etc/sudoers.d/{{ name }}
    mode: "440"
    graded: false
    text: |
      {{ account }} ALL=(root) NOPASSWD: {{ command }}
  - role: cron file
    path: /etc/cron.d/{{ name }}
    mark: '{{ command }}'
    text: |
      {{ number(0, 59) }} {{ number(0, 7) }} * * * {{ account }} sudo -n {{ command }} 2>/dev/null | wc -l | logger -t listening-ports
checks:
  - name: '{{ account }} can list the ports'
    attempts:
      - {says: 'list the ports with sudo as {{ account }}', client: local, user: '{{ account }}', send: 'sudo -n {{ command }}', expect: LISTEN}
sights:
  file: /etc/sudoers.d/{{ name }}
clues:
  - command: cat /etc/sudoers.d/{{ name }}; getent passwd {{ account }}
    thought: This rule allows one command that only reads, to an account that cannot log in.
    follows: /etc/sudoers.d/{{ name }}
    shows: ['NOPASSWD: {{ command }}', nologin]
