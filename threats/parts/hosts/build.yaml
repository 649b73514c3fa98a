title: Build server
hostnames: [ci, build, runner]
http: true
variables:
  service: '{{ pick(["artifacts", "buildcache", "releases"]) }}'
  service_user: builder
  service_port: '{{ unique([8111, 8153]) }}'
  service_log: /var/log/{{ service }}/access.log
  data: /srv/{{ service }}
command: /usr/bin/busybox httpd -f -p {{ service_port }} -h {{ data }}
request: "GET /latest.json HTTP/1.0\r\n\r\n"
pieces:
  - {role: the build index, path: '{{ data }}/latest.json', text: "{\"build\": {{ number(100, 9000) }}, \"commit\": \"{{ expected }}\"}\n"}
  - {role: the checksums, path: '{{ data }}/SHA256SUMS', text: "{{ token(64) }}  app.tar.gz\n"}
  - role: the pipeline
    path: /etc/{{ service }}/pipeline.yml
    text: |
      steps:
        - run: curl -fsSO https://mirror.example/toolchain.tar.gz
        - run: make release
jobs:
  - 30 1 * * * tar -czf /var/backups/pipeline.tgz -C /etc {{ service }}
  - 0 4 * * 0 find {{ data }} -name '*.partial' -delete
history: ['git log --oneline', 'make release', 'curl localhost:{{ service_port }}/latest.json']
traffic:
  - '{{ client }} - - [{{ when }}] "GET /{{ pick(["latest.json", "SHA256SUMS"]) }} HTTP/1.1" 200 {{ number(60, 900) }}'
  - '{{ client }} - - [{{ when }}] "POST /hooks/push HTTP/1.1" {{ pick([202, 401]) }} 0'
