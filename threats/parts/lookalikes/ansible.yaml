title: the Ansible controller's account
cause: >-
  Ansible manages this host from {{ peer }}, inside the company. Its account and key are months old and work only from
  there. An interrupted run left an encoded script, which decodes to the task that wrote {{ hook }}.
needs: full
account: '{{ pick(["ansible", "automation", "cfgmgmt"]) }}'
variables:
  peer: 10.200.{{ number(61, 120) }}.{{ number(10, 250) }}
  key: '{{ token(24) }}'
  since: '{{ number(90, 380) * 86400 + number(0, 9000) }}'
  hook: /etc/apt/apt.conf.d/{{ number(20, 99) }}{{ name }}
  temporary: /home/{{ account }}/.ansible/tmp/ansible-tmp
  script: '{{ temporary }}-{{ number(10000, 99999) }}-{{ number(10 ** 13, 10 ** 14) }}/AnsiballZ_copy.py'
  setting: 'DPkg::Post-Invoke { "logger -t {{ name }} packages changed >/dev/null 2>&1 || true"; };'
  module: |
    from pathlib import Path
    Path("{{ hook }}").write_text('// Ansible managed\n{{ setting }}\n')
record: the base role now logs each change of packages
weekly: true
logs:
  /var/log/auth.log: |
    SYSLOG_TIME {{ hostname }} sshd[{{ number(1000, 30000) }}]: Accepted publickey for {{ account }} from {{ peer }} port {{ number(40000, 60000) }} ssh2: ED25519 {{ key | fingerprint }}
    SYSLOG_TIME {{ hostname }} sudo: {{ "%8s" % account }} : PWD=/home/{{ account }} ; USER=root ; COMMAND=/bin/sh -c 'echo BECOME-SUCCESS-{{ token(32) | lower }} ; /usr/bin/python3 {{ "%s-%d-%d/AnsiballZ_copy.py" % (temporary, number(10000, 99999), number(10 ** 13, 10 ** 14)) if again else script }}'
  /var/log/syslog: |
    SYSLOG_TIME {{ hostname }} ansible-ansible.legacy.copy: Invoked with dest={{ hook }} mode=0644 force=True
pieces:
  - {role: account, path: /etc/passwd, line: true, age: '{{ since }}', mark: '{{ account }}:x:{{ uid }}:', text: '{{ account }}:x:{{ uid }}:{{ uid }}:Ansible:/home/{{ account }}:/bin/sh'}
  - {role: password, path: /etc/shadow, line: true, age: '{{ since }}', graded: false, text: '{{ account }}:*::0:99999:7:::'}
  - {role: group, path: /etc/group, line: true, age: '{{ since }}', graded: false, text: '{{ account }}:x:{{ uid }}:'}
  - {role: group, path: /etc/gshadow, line: true, age: '{{ since }}', graded: false, text: '{{ account }}:!::'}
  - role: key
    path: /home/{{ account }}/.ssh/authorized_keys
    mode: "600"
    owner: '{{ account }}'
    age: '{{ since }}'
    mark: '{{ key | public_half }}'
    text: |
      from="{{ peer }}" {{ key | public_half }} ansible@controller.corp.example
  - role: sudo rule
    path: /etc/sudoers.d/{{ account }}
    mode: "440"
    age: '{{ since }}'
    mark: '{{ account }}'
    text: |
      # Ansible managed
      {{ account }} ALL=(ALL) NOPASSWD: ALL
  - {role: apt hook, path: '{{ hook }}', mark: 'logger -t {{ name }}', text: "// Ansible managed\n{{ setting }}\n"}
  - role: temporary script
    path: '{{ script }}'
    owner: '{{ account }}'
    mode: "700"
    graded: false
    text: |
      #!/usr/bin/python3
      _ANSIBALLZ_WRAPPER = True
      import base64
      MODULE = "{{ module | base64 }}"
      exec(base64.b64decode(MODULE))
sights:
  file: '{{ hook }}'
  process: python3 {{ script }}
clues:
  - command: grep ^MODULE {{ script }} | cut -d'"' -f2 | base64 -d; cat {{ hook }} /home/{{ account }}/.ssh/authorized_keys
    thought: The encoded script is Ansible's. It wrote a hook that only logs, and its key works only from the controller.
    follows: ['{{ script }}', '{{ hook }}']
    shows: [write_text, 'from="{{ peer }}"']
