title: setuid shell
technique: T1548.001
common: true
pieces:
  - role: setuid shell
    path: '{{ pick(["/usr/local/bin", "/usr/local/sbin", "/usr/local/libexec"]) }}/{{ name }}'
    mode: "4755"
    base: /usr/bin/dash
    opens: true
doors:
  - name: the setuid shell no longer gives root
    attempts:
      - says: get root from a setuid shell, under any name
        client: local
        each: find / -xdev -type f -perm -4000 -size +100k ! -path /usr/bin/sudo ! -name ssh-keysign
        user: nobody
        send: <each> -p -c 'id -u'
        expect: ^0\n
