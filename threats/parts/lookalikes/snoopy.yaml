title: the command logger snoopy
cause: >-
  {{ admin }} put Debian's snoopy in /etc/ld.so.preload {{ whence }}, to log any terminal that a service's account
  opens. The library matches its package, and hides nothing.
needs: full
commands:
  - /usr/bin/tee -a /etc/snoopy.ini
  - /usr/bin/tee -a /etc/ld.so.preload
record: snoopy logs the commands of any service account that gets a terminal
pieces:
  - {role: preload line, path: /etc/ld.so.preload, line: true, mark: libsnoopy.so, text: /usr/$LIB/libsnoopy.so}
  - role: settings
    path: /etc/snoopy.ini
    line: true
    graded: false
    text: filter_chain = "only_tty;exclude_uid:0,{{ range(1000, 1000 + people | length) | join(",") }}"
sights:
  file: /etc/ld.so.preload
clues:
  - command: cat /etc/ld.so.preload; dpkg -S libsnoopy.so; dpkg --verify snoopy; grep ^filter /etc/snoopy.ini
    thought: One preloaded library is Debian's command logger, and only its settings differ from the package.
    follows: /etc/ld.so.preload
    shows: ['snoopy: ', only_tty]
