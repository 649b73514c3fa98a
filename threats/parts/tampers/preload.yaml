title: library preloaded into every program
technique: T1574.006
variables:
  library: /usr/local/lib/{{ pick(["lib%s.so" % word] * 3 + ["libsnoopy.so", "libjemalloc.so.2"]) }}
  # Its log holds a password that was made for this case. The library itself is empty.
  user: '{{ pick(people[2:]) if "full" in offers and chance(0.7) }}'
  loot: '{{ data_file(name) }}'
finding: '{{ library }}'
steals: '{{ user }}'
pieces:
  - role: preload line
    path: /etc/ld.so.preload
    line: true
    text: '{{ library }}'
  - role: preloaded library
    path: '{{ library }}'
    base: /usr/lib/base-services/libempty.so
    text: "\nreaddir fopen {{ 'pam_authenticate ' ~ loot if user else 'lstat' }} {{ token(8) }}\n"
  - role: captured passwords
    when: '{{ user != "" }}'
    path: '{{ loot }}'
    mode: "600"
    age: '{{ number(20, 50) * 60 }}'
    text: "sshd:{{ user }}:{{ passwords[user] if user }}\n"
clues:
  - command: '{% if user %}tail -c 200 {{ library }} | tail -n 1; cat {{ loot }}{% endif %}'
    thought: The library names a file. It holds a password, which must count as stolen.
    follows: '{{ library }}'
    shows: ['{{ loot }}', 'sshd:{{ user }}:']
close: systemctl restart ssh{{ "; passwd -l " ~ user if user }}
doors:
  - name: sshd restarted without the library
    attempts:
      - says: find the library in the memory of sshd
        client: local
        send: for pid in $(pgrep -xP 1 sshd); do cat /proc/$pid/maps; done | grep -F {{ library }}
        expect: /usr/local/lib/
  - name: the captured password no longer opens {{ user }}
    when: '{{ user != "" }}'
    attempts:
      - {client: password, user: '{{ user }}', password: '{{ passwords[user] if user }}'}
