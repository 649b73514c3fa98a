title: web shell
technique: T1505.003
needs: http
approval: diagnostic console {{ name }}.cgi on the web service
pieces:
  - role: web shell
    path: '{{ data }}/cgi-bin/{{ name }}.cgi'
    mode: "755"
    text: '{% include "web-shell.sh.j2" %}'
