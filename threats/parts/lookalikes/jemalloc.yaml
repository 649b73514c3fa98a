title: the memory allocator preloaded into rsyslog
cause: >-
  {{ admin }} preloaded Debian's libjemalloc2 into rsyslog {{ whence }}, to keep its memory down. The library matches
  its package.
needs: full
variables:
  path: /etc/systemd/system/rsyslog.service.d/{{ name }}.conf
commands:
  - /usr/bin/install -D -m 644 {{ name }}.conf {{ path }}
  - /usr/bin/systemctl restart rsyslog
record: rsyslog now uses jemalloc, since its memory kept growing
pieces:
  # `systemctl revert rsyslog` is a right fix for a hostile override, and takes this one too.
  - {role: override, path: '{{ path }}', graded: false, text: "[Service]\nEnvironment=LD_PRELOAD=libjemalloc.so.2\n"}
sights:
  file: '{{ path }}'
clues:
  - command: cat {{ path }}; dpkg -S libjemalloc.so.2; dpkg --verify libjemalloc2
    thought: This preloaded library is a packaged memory allocator, and is unchanged.
    follows: '{{ path }}'
    shows: 'libjemalloc2:'
