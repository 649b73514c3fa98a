title: Developer workstation
hostnames: [dev, desk, ws]
http: true
variables:
  service: '{{ pick(["preview", "devdocs", "notebook"]) }}'
  service_user: devtools
  service_port: '{{ unique([8010, 8500]) }}'
  service_log: /var/log/{{ service }}/access.log
  data: /srv/{{ service }}
command: /usr/bin/busybox httpd -f -p {{ service_port }} -h {{ data }}
request: "GET /index.html HTTP/1.0\r\n\r\n"
pieces:
  - {role: the draft site, path: '{{ data }}/index.html', text: "<p>Draft {{ expected }}</p>\n"}
  - {role: the notes, path: '/home/{{ people[-1] }}/notes.md', owner: '{{ people[-1] }}', text: "- ask about the rootkit scanner's false alarms\n"}
  - {role: the git settings, path: '/home/{{ people[0] }}/.gitconfig', owner: '{{ people[0] }}', text: "[user]\n\temail = {{ people[0] }}@corp.example\n"}
jobs:
  - 20 23 * * * tar -czf /var/backups/notes.tgz -C /home/{{ people[-1] }} notes.md
  - 10 6 * * * find {{ data }} -name '*~' -delete
history: ['git status', 'python3 -m venv .venv', 'echo aGVsbG8= | base64 -d']
traffic:
  - '{{ pick(office) }} - - [{{ when }}] "GET /index.html HTTP/1.1" 200 {{ number(30, 90) }}'
  - '{{ client }} - - [{{ when }}] "GET /.git/config HTTP/1.1" 404 124'
