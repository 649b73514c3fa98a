title: stolen key that still works
technique: T1078.003
account: '{{ victim }}'
variables:
  key: '{{ spare_key(victim) }}'
logs:
  /var/log/auth.log: |
    SYSLOG_TIME {{ hostname }} sshd[{{ number(1000, 30000) }}]: Accepted publickey for {{ victim }} from {{ intruder }} port {{ number(40000, 60000) }} ssh2: ED25519 {{ key | fingerprint }}
sights:
  login: as {{ victim }} from {{ intruder }}
closed_record: revoked the SSH keys of lost laptops
open_record: '{{ pick(["a laptop was left on a train; revoke its SSH key", "check who still needs SSH access"]) }}'
pieces:
  - role: stolen key
    path: /home/{{ victim }}/.ssh/authorized_keys
    line: true
    opens: true
    age: '{{ number(50, 300) * 86400 - number(0, 30000) }}'
    text: '{{ key | public_half }} {{ key_comment(victim) }}'
    mark: '{{ key | public_half }}'
    undo: '{% if wiped %}truncate -s 0 /home/{{ victim }}/.ssh/authorized_keys{% endif %}'
  - role: old convenience
    path: /etc/sudoers.d/admins
    line: true
    graded: false
    when: "True"
    age: '{{ number(50, 300) * 86400 - number(0, 30000) }}'
    text: '{{ victim }} ALL=(ALL:ALL) NOPASSWD: ALL'
clues:
  - command: '{% if open and wiped %}lastb -w | grep -cF {{ intruder }}{% endif %}'
    thought: The stranger guessed no password, so they hold a key. No log says which, so all of that user's must go.
    follows: '{{ intruder }}'
  - command: '{% if open and not wiped %}ssh-keygen -lf /home/{{ victim }}/.ssh/authorized_keys{% endif %}'
    thought: Does the key that the stranger used still work?
    follows: '{{ key | fingerprint }}'
    shows: '{{ key | fingerprint }}'
doors:
  - name: the stolen key no longer opens {{ victim }}
    attempts:
      - {client: ssh, user: '{{ victim }}', key: '{{ key }}'}
