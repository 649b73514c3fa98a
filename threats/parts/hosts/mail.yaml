title: Mail server
hostnames: [mx, mail, smtp]
http: false
variables:
  service: '{{ pick(["mailgate", "postroom", "smtpd"]) }}'
  service_user: mailer
  service_port: "25"
  service_log: /var/log/{{ service }}/mail.log
  data: /srv/{{ service }}
command: /usr/bin/busybox nc -ll -p {{ service_port }} -e {{ data }}/bin/session
request: "VRFY postmaster\r\n"
pieces:
  - role: the session handler
    path: '{{ data }}/bin/session'
    mode: "755"
    text: |
      #!/bin/sh
      echo "220 {{ hostname }} ESMTP"
      read -r verb wanted
      while read -r alias mailbox; do
          case "$verb $wanted" in "VRFY $alias"*) echo "250 $mailbox" && exit;; esac
      done < {{ data }}/aliases
      echo "550 no such user"
  - {role: the aliases, path: '{{ data }}/aliases', text: "postmaster {{ expected }}@corp.example\nabuse {{ admins[0] }}@corp.example\n"}
  - {role: the mailbox, path: '/var/mail/{{ people[-1] }}', owner: '{{ people[-1] }}', mode: "600", text: "Subject: Urgent: confirm your wallet password\n"}
jobs:
  - 25 1 * * * cp {{ data }}/aliases /var/backups/aliases
  - 55 5 * * * ls /var/mail | wc -l | logger -t {{ service }}
history: ['cat {{ data }}/aliases', 'grep reject {{ service_log }}', 'ls -l /var/mail']
traffic:
  - '[{{ when }}] accepted from {{ client }} for {{ pick(people) }}@corp.example'
  - '[{{ when }}] reject from {{ client }}: relay access denied'
