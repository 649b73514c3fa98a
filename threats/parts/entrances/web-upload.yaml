title: uploaded web shell that still answers
technique: T1190
needs: http
account: '{{ service_user }}'
logs:
  '{{ service_log }}': |
    {{ intruder }} - - [ACCESS_TIME] "GET /cgi-bin/ HTTP/1.1" 403 120
    {{ intruder }} - - [ACCESS_TIME] "POST /upload?name=../cgi-bin/{{ name }}.cgi HTTP/1.1" 201 0
    {{ intruder }} - - [ACCESS_TIME] "GET /cgi-bin/{{ name }}.cgi?cmd=id HTTP/1.1" 200 61
    {{ intruder }} - - [ACCESS_TIME] "GET /cgi-bin/{{ name }}.cgi?cmd=sudo+-l HTTP/1.1" 200 212
return_log: '{{ intruder }} - - [ACCESS_TIME] "POST /cgi-bin/{{ name }}.cgi HTTP/1.1" 200 18'
closed_record: the upload form was withdrawn, and the site was deployed afresh
pieces:
  - role: web shell
    path: '{{ data }}/cgi-bin/{{ name }}.cgi'
    mode: "755"
    text: '{% include "web-shell.sh.j2" %}'
