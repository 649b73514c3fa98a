title: a colleague's remote editor
cause: >-
  VS Code left its server running in {{ trusted }}'s home after a login from the office. It listens only on loopback,
  runs as {{ trusted }}, and nothing starts it again.
needs: full
variables:
  commit: '{{ (word | sha256)[:40] }}'
  home: /home/{{ trusted }}/.vscode-server
  folder: '{{ home }}/bin/{{ commit }}'
  port: '{{ number(30000, 32000) }}'
runs: ['{{ folder }}/bin/code-server', --host=127.0.0.1, '--port={{ port }}']
user: '{{ trusted }}'
logs:
  /var/log/auth.log: |
    SYSLOG_TIME {{ hostname }} sshd[{{ number(1000, 30000) }}]: Accepted publickey for {{ trusted }} from {{ pick(office) }} port {{ number(40000, 60000) }} ssh2: ED25519 {{ ssh_keys[trusted] | fingerprint }}
pieces:
  - role: server
    path: '{{ folder }}/bin/code-server'
    owner: '{{ trusted }}'
    mode: "755"
    graded: false
    text: |
      #!/bin/sh
      # The editor reaches this through its user's SSH connection.
      busybox httpd -f -p "${1#*=}:${2#*=}" -h "${0%/bin/*}/out"
  - {role: version, path: '{{ folder }}/out/version', owner: '{{ trusted }}', graded: false, text: "{{ commit }}\n"}
  - role: log
    path: '{{ home }}/.{{ commit }}.log'
    owner: '{{ trusted }}'
    graded: false
    text: |
      Visual Studio Code Server
      Server bound to 127.0.0.1:{{ port }} (IPv4)
      [{{ stamp(age, "%T") }}] Extension host agent started.
      [{{ stamp(age - 2, "%T") }}] [127.0.0.1][ManagementConnection] New connection established.
  - role: settings
    path: '{{ home }}/data/Machine/settings.json'
    owner: '{{ trusted }}'
    mark: files.watcherExclude
    text: |
      {"files.watcherExclude": {"{{ data }}/**": true}}
sights:
  process: code-server
clues:
  - command: cat {{ folder }}/bin/code-server {{ home }}/.*.log
    thought: This hidden server is a colleague's editor. It is on loopback, and dates from their login in the office.
    follows: '{{ folder }}/bin/code-server'
    shows: Server bound to 127.0.0.1
