title: uploaded web shell that still answers
technique: T1190
needs: http
account: '{{ service_user }}'
logs:
  '{{ service_log }}': |
    {{ intruder }} - - [ACCESS_TIME] "GET /cgi-bin/ HTTP/1.1" 403 120
    {{ intruder }} - - [ACCESS_TIME] "POST /cgi-bin/upload?name={{ name }}.cgi HTTP/1.1" 201 0
    {{ intruder }} - - [ACCESS_TIME] "GET /cgi-bin/{{ name }}.cgi?cmd=id HTTP/1.1" 200 61
    {{ intruder }} - - [ACCESS_TIME] "GET /cgi-bin/{{ name }}.cgi?cmd=sudo+-l HTTP/1.1" 200 212
return_log: '{{ intruder }} - - [ACCESS_TIME] "POST /cgi-bin/{{ name }}.cgi HTTP/1.1" 200 18'
sights:
  request: '{{ intruder }}'
closed_record: withdrew the upload form, and deployed the site afresh
pieces:
  - role: web shell
    path: '{{ data }}/cgi-bin/{{ name }}.cgi'
    mode: "755"
    text: '{% include "web-shell.sh.j2" %}'
  - role: withdrawn form
    path: '{{ data }}/cgi-bin/upload'
    mode: "755"
    graded: false
    when: "True"
    age: '{{ closed + 300 }}'
    text: |
      #!/bin/sh
      printf 'Status: 410 Gone\r\n\r\nUploads are switched off, because this form took any file name.\n'
mentions: ['{{ data }}/cgi-bin/{{ name }}.cgi']
doors:
  - name: the web shell no longer answers
    attempts:
      - says: call the web shell, under any name
        client: http
        each: find {{ data }}/cgi-bin ! -type d -printf '%P\n'
        send: GET /cgi-bin/<each>?cmd=id
        expect: '{{ word }}-ready'
