title: Web server
hostnames: [web, www, shop, portal]
http: true
variables:
  service: '{{ pick(["storefront", "intranet", "webshop"]) }}'
  service_user: webapp
  service_port: '{{ unique([80, 8008]) }}'
  service_log: /var/log/{{ service }}/access.log
  data: /srv/{{ service }}
command: /usr/bin/busybox httpd -f -p {{ service_port }} -h {{ data }}
request: "GET /index.html HTTP/1.0\r\n\r\n"
pieces:
  - {role: the page, path: '{{ data }}/index.html', text: "<h1>{{ service }}</h1><!-- release {{ expected }} -->\n"}
  - {role: the catalogue, path: '{{ data }}/products.json', text: "[{\"sku\": \"{{ token(8) }}\", \"price\": {{ number(5, 500) }}}]\n"}
  - role: the status page
    path: '{{ data }}/cgi-bin/{{ new_name() }}.cgi'
    mode: "755"
    text: |
      #!/bin/sh
      printf 'Content-Type: text/plain\r\n\r\nstatus: ok\n'
jobs:
  - '*/15 * * * * curl -fsm 5 http://127.0.0.1:{{ service_port }}/index.html >/dev/null || logger "{{ service }} is down"'
  - 5 3 * * * find {{ data }} -name '*.tmp' -delete
history: ['curl -I http://localhost:{{ service_port }}/', 'sudo systemctl restart {{ service }}', 'tail {{ service_log }}']
traffic:
  - '{{ client }} - - [{{ when }}] "GET /{{ pick(["index.html", "products.json"]) }} HTTP/1.1" 200 {{ number(80, 4000) }}'
  - '{{ client }} - - [{{ when }}] "GET /{{ pick([".env", "wp-login.php", "cgi-bin/test.cgi?cmd=id"]) }} HTTP/1.1" 404 124'
