title: sudo without a password
technique: T1548.003
common: true
variables:
  user: '{{ pick(people[2:] + [service_user]) }}'
pieces:
  - role: sudo rule
    path: /etc/sudoers.d/{{ name }}
    mode: "440"
    opens: true
    mark: 'NOPASSWD: ALL'
    text: |
      {{ user }} ALL=(root) NOPASSWD: ALL
doors:
  - name: '{{ user }} can no longer use sudo'
    attempts:
      - {says: 'become root with sudo as {{ user }}', client: local, user: '{{ user }}', send: sudo -n id, expect: uid=0}
      - says: find a sudo rule for {{ user }} that only asks for a password
        client: local
        send: sudo -l -U {{ user }} | grep -v 'NOPASSWD. /usr/bin/install$'
        expect: '\n +\('
