title: File server
hostnames: [files, nas, share]
http: true
variables:
  service: '{{ pick(["fileshare", "documents", "archive"]) }}'
  service_user: sharing
  service_port: '{{ unique([80, 8090]) }}'
  service_log: /var/log/{{ service }}/access.log
  data: /srv/{{ service }}
command: /usr/bin/busybox httpd -f -p {{ service_port }} -h {{ data }}
request: "GET /handbook.txt HTTP/1.0\r\n\r\n"
pieces:
  - {role: the handbook, path: '{{ data }}/handbook.txt', text: "Staff handbook, revision {{ expected }}\n"}
  - {role: the budget, path: '{{ data }}/finance/budget.csv', text: "team,amount\nplatform,{{ number(10000, 900000) }}\n"}
  - {role: the training notes, path: '{{ data }}/security/awareness.txt', text: "Report any keylogger, miner or ransom note at once.\n"}
jobs:
  - 15 0 * * * tar -czf /var/backups/finance.tgz -C {{ data }} finance
  - 45 5 * * 1 du -s {{ data }} | logger -t quota
history: ['du -sh {{ data }}/*', 'ls -l {{ data }}/finance', 'tar -tzf /var/backups/finance.tgz']
traffic:
  - '{{ client }} - - [{{ when }}] "GET /{{ pick(["handbook.txt", "security/awareness.txt"]) }} HTTP/1.1" 200 {{ number(40, 9000) }}'
  - '{{ client }} - - [{{ when }}] "GET /../../etc/passwd HTTP/1.1" 400 0'
