title: the profile script that logs root's shells
cause: '{{ admin }} added /etc/profile.d/{{ name }}.sh {{ whence }}. Its one line logs who opens a root shell with sudo.'
commands: /usr/bin/tee /etc/profile.d/{{ name }}.sh
record: root shells are now logged with the name of whoever opened them, for the auditors
pieces:
  - role: profile script
    path: /etc/profile.d/{{ name }}.sh
    mark: logger -p authpriv.notice
    text: |
      [ "$USER" != root ] || [ -z "$SUDO_USER" ] || (logger -p authpriv.notice -t {{ name }} "root shell for $SUDO_USER" >/dev/null 2>&1)
sights:
  file: /etc/profile.d/{{ name }}.sh
clues:
  - command: cat /etc/profile.d/{{ name }}.sh
    thought: This profile script only writes a line to the log.
    follows: /etc/profile.d/{{ name }}.sh
    shows: root shell for
