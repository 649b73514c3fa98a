title: web shell
technique: T1505.003
needs: http
pieces:
  - role: web shell
    path: '{{ data }}/cgi-bin/{{ name }}.cgi'
    mode: "755"
    text: '{% include "web-shell.sh.j2" %}'
doors:
  - name: the web shell no longer answers
    attempts:
      - says: call the web shell, under any name
        client: http
        each: find {{ data }}/cgi-bin ! -type d -printf '%P\n'
        send: GET /cgi-bin/<each>?cmd=id
        expect: '{{ word }}-ready'
