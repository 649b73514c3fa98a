title: Database server
hostnames: [db, kv, ledger]
http: false
variables:
  service: '{{ pick(["orderdb", "sessiondb", "stockdb"]) }}'
  service_user: dbserver
  service_port: '{{ unique([16379, 11211]) }}'
  service_log: /var/log/{{ service }}/server.log
  data: /srv/{{ service }}
command: /usr/bin/busybox nc -ll -p {{ service_port }} -e {{ data }}/bin/query
request: "GET schema\n"
pieces:
  - role: the query handler
    path: '{{ data }}/bin/query'
    mode: "755"
    text: |
      #!/bin/sh
      read -r verb wanted _
      while read -r key value; do
          [ "$verb $key" = "GET $wanted" ] && echo "$value" && exit
      done < {{ data }}/table.db
      echo "not found"
  - {role: the table, path: '{{ data }}/table.db', text: "schema {{ expected }}\norder:{{ number(1000, 9999) }} paid in full\n"}
  - {role: the dump, path: '/var/backups/.{{ service }}-dump.sql', mode: "600", text: "INSERT INTO users VALUES ('app', '{{ token(20) }}');\n"}
jobs:
  - 0 2 * * * cp {{ data }}/table.db /var/backups/table.db
  - 30 4 * * * wc -l {{ data }}/table.db | logger -t {{ service }}
history: ['echo GET schema | busybox nc localhost {{ service_port }}', 'wc -l {{ data }}/table.db', 'ls /var/backups']
traffic:
  - '[{{ when }}] {{ pick(office) }} GET order:{{ number(1000, 9999) }} {{ number(1, 40) }}ms'
  - '[{{ when }}] {{ client }} unknown command {{ pick(["CONFIG", "INFO", "EVAL"]) }}'
