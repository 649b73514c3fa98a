title: a build's programs in /tmp
cause: >-
  {{ admin }} packed a support bundle in {{ folder }} and left it there. Its log names the mirror that it fetched from,
  its programs are exact copies of Debian's, and nothing starts them.
variables:
  admin: '{{ trusted }}'
  folder: '{{ pick(["/tmp/tmp.", "/tmp/.build-", "/var/tmp/build."]) }}{{ token(8) }}'
  address: '{{ new_address() }}'
  mirror_port: '{{ pick([443, 443, 80, 8443]) }}'
logs:
  /var/log/auth.log: |
    SYSLOG_TIME {{ hostname }} sshd[{{ number(1000, 30000) }}]: Accepted publickey for {{ admin }} from {{ pick(office) }} port {{ number(40000, 60000) }} ssh2: ED25519 {{ ssh_keys[admin] | fingerprint }}
  /home/{{ admin }}/.bash_history: |
    cd {{ folder }} && sh -x {{ name }}.sh 2> build.log
pieces:
  - role: build script
    path: '{{ folder }}/{{ name }}.sh'
    owner: '{{ admin }}'
    graded: false
    text: |
      # Packs the tools that support needs on hosts without a package mirror.
      mkdir -p stage
      cp /usr/bin/jq /usr/bin/xxd stage
      wget -O stage/LICENSES {{ "http" if mirror_port == "80" else "https" }}://mirror.corp.example:{{ mirror_port }}/support/LICENSES || exit
      tar -czf ~/support-tools.tar.gz -C stage .
  - {role: program, path: '{{ folder }}/stage/jq', base: /usr/bin/jq, mode: "755", owner: '{{ admin }}', graded: false}
  - {role: program, path: '{{ folder }}/stage/xxd', base: /usr/bin/xxd, mode: "755", owner: '{{ admin }}', graded: false}
  - role: build log
    path: '{{ folder }}/build.log'
    owner: '{{ admin }}'
    graded: false
    text: |
      + mkdir -p stage
      + cp /usr/bin/jq /usr/bin/xxd stage
      + wget -O stage/LICENSES {{ "http" if mirror_port == "80" else "https" }}://mirror.corp.example:{{ mirror_port }}/support/LICENSES
      Connecting to mirror.corp.example (mirror.corp.example)|{{ address }}|:{{ mirror_port }}... connected.
      HTTP request sent, awaiting response... 404 Not Found
      {{ stamp(age, "%F %T") }} ERROR 404: Not Found.
      + exit
sights:
  connection: '{{ address }} port {{ mirror_port }}'
  process: '{{ name }}.sh'
clues:
  - command: cat {{ folder }}/build.log; md5sum {{ folder }}/stage/* /usr/bin/jq /usr/bin/xxd
    thought: A colleague's build left these programs. They are Debian's own, and nothing starts them.
    follows: '{{ folder }}/build.log'
    shows: mirror.corp.example
