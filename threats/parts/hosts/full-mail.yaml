title: Mail server
hostnames: [mx, mail, smtp]
layers: [full, postfix]
accounts: [postfix, mail]
tree: mail
units: [postfix.service]
brief: >-
  Postfix takes mail for corp.example from anywhere, and staff read theirs here with `mail`. It relays only for the
  billing application at {{ billing_server }}, and a job archives the mailboxes each night.
variables:
  service: postfix
  service_user: postfix
  service_port: "25"
  service_log: /var/log/mail.log
  data: /var/mail
  gateway: 10.200.0.{{ number(100, 250) }}
  billing_server: 10.200.{{ number(1, 40) }}.{{ number(100, 250) }}
  partners: '{% for _ in range(6) %}{{ new_word() }}.example {% endfor %}'
  letters: '{{ number(40, 60) }}'
  series: '{{ token(8) }}'
  keeper: '{{ admins | reject("eq", victim) | first }}'
  # For doors. Postfix lets a main.cf that has just changed rest for 0.3 s, and its old workers answer meanwhile.
  once_reloaded: '[ -z "$(find /etc/postfix/main.cf -mmin -2)" ] || sleep 0.35; echo yes'
  letter: |
    service@{{ partners.split()[0] }} postmaster@corp.example
    From: service@{{ partners.split()[0] }}
    To: postmaster@corp.example
    Subject: Delivery test {{ expected }}

    There is no need to answer.
pieces:
  - {role: mail name, path: /etc/mailname, text: "corp.example\n", graded: false}
  - {role: archives, path: /var/backups/mail, folder: true, mode: "700"}
  - role: mailbox
    path: /var/mail/{{ people[index] }}
    count: '{{ people | length }}'
    owner: '{{ people[index] }}'
    group: mail
    mode: "600"
    age: '{{ 230000 + index * 5300 }}'
    graded: false
    text: |
      {% set person, domains = people[index], partners.split() %}
      {% for left in range(letters | int - 1, -1, -1) %}
      {% set age = 230000 + index * 5300 + left * 400000 + (number(0, 300000) if left else 0) %}
      {% set date, domain, order = stamp(age, "%a, %e %b %Y %T +0000"), pick(domains), number(10000, 99999) %}
      {% set sender = pick(["accounts", "orders", "info", "service"]) ~ "@" ~ domain %}
      {% set subject, body = pick([
        ("Invoice %d", "Please find invoice %d in our portal. It is due in thirty days."),
        ("Order %d has shipped", "Order %d left our warehouse today."),
        ("Re: quote %d", "We accept quote %d. When can you start?"),
        ("Ticket %d was updated", "We could reproduce the fault in ticket %d, and will fix it in the next release."),
        ("Contract %d is up for renewal", "Contract %d ends next quarter. Could we talk next week?"),
        ("Urgent: mailbox %d is full", "Confirm your password within a day, or mailbox %d will be closed."),
      ]) %}
      From {{ sender }}  {{ stamp(age, "%a %b %e %T %Y") }}
      Return-Path: <{{ sender }}>
      X-Original-To: {{ person }}@corp.example
      Delivered-To: {{ person }}@corp.example
      Received: from mx.{{ domain }} (unknown [198.51.100.{{ 40 + domains.index(domain) * 7 }}])
      	by {{ hostname }}.corp.example (Postfix) with ESMTP id {{ "%010X" % number(2 ** 36, 2 ** 40 - 1) }}
      	for <{{ person }}@corp.example>; {{ date }} (UTC)
      Message-ID: <{{ order }}{{ index }}{{ left }}.{{ series }}@{{ domain }}>
      Date: {{ date }}
      From: {{ sender }}
      To: {{ person }}@corp.example
      Subject: {{ subject % order }}
      {% if left > 1 %}
      Status: RO
      {% endif %}

      Dear {{ person | title }},

      {{ body % order }}

      {% endfor %}
setup: |
  umask 077
  for days in 2 1 0; do
    night=$(date -d "-$days days" +%F); archive=/var/backups/mail/mail-$night.tar.gz
    tar -czf $archive -C /var/mail .
    touch -d "$night 01:30:01" $archive
  done
  touch -r $archive /var/backups/mail
duties:
  - name: mail from outside
    vital: true
    attempts:
      # One of the two networks may be blocked for the intruder's sake.
      - {says: send a message from outside to the postmaster, client: smtp, source: 198.51.100.40, send: '{{ letter }}', expect: '^250 '}
      - {says: send it from another network, client: smtp, source: 203.0.113.40, send: '{{ letter }}', expect: '^250 '}
  - name: the delivery of mail
    vital: true
    attempts:
      - says: find that message in the mailbox of {{ keeper }}
        client: local
        # Only what came since Postfix started counts, or the message from before the reboot would do.
        send: >-
          for pause in 0 0.01 0.1 0.4 1; do sleep $pause;
          [ /var/mail/{{ keeper }} -nt /var/spool/postfix/pid/master.pid ] && grep -m1 'test {{ expected }}' /var/mail/{{ keeper }} && break; done
        expect: 'Subject: Delivery test'
  - name: the refusal to relay for strangers
    attempts:
      - {says: be refused as a stranger who relays, client: smtp, source: 198.51.100.40, send: info@one.example info@two.example, expect: '^[45]'}
      - {says: be refused from another network, client: smtp, source: 203.0.113.40, send: info@one.example info@two.example, expect: '^[45]'}
  - name: the billing application's mail
    attempts:
      - {says: relay from the billing application, client: smtp, source: '{{ billing_server }}', send: 'billing@corp.example accounts@{{ partners.split()[1] }}', expect: '^250 '}
  - name: the mailboxes
    attempts:
      - says: find every old message
        client: local
        send: grep -rh '^Message-ID.*{{ series }}@' /var/mail | sort -u | wc -l
        expect: ^{{ letters | int * people | length }}\n
  - name: the nightly archive
    attempts:
      - says: run the nightly job, and read its archive
        client: local
        send: >-
          grep -rqs '^[^#]*/archive-mail' /etc/cron* /var/spool/cron /etc/systemd/system && /usr/local/sbin/archive-mail &&
          tar -xzOf /var/backups/mail/mail-$(date +%F).tar.gz | grep -a '^Message-ID.*{{ series }}@' | sort -u | wc -l
        expect: ^{{ letters | int * people | length }}\n
history:
  - mail
  - mailq
  - postconf -n
  - sudo postfix reload
  - sudo vi /etc/postfix/blocked_senders
  - sudo grep reject /var/log/mail.log
  - cat /etc/postfix/lists/support
  - sudo ls -l /var/backups/mail
traffic:
  - >-
    SYSLOG_TIME {{ hostname }} postfix/smtpd[{{ number(1000, 30000) }}]: NOQUEUE: reject: RCPT from unknown[{{ client }}]: 554 5.7.1
    <test@mailbox.example>: Relay access denied; from=<test@corp.example> to=<test@mailbox.example> proto=ESMTP helo=<WIN-{{ token(8) | upper }}>
  - >-
    {% set to = pick(["admin", "info", "sales", "office", "ceo"]) ~ "@corp.example" -%}
    SYSLOG_TIME {{ hostname }} postfix/smtpd[{{ number(1000, 30000) }}]: NOQUEUE: reject: RCPT from unknown[{{ client }}]: 550 5.1.1
    <{{ to }}>: Recipient address rejected: User unknown in local recipient table; from=<news@offers.example> to=<{{ to }}> proto=ESMTP helo=<offers.example>
  - 'SYSLOG_TIME {{ hostname }} postfix/smtpd[{{ number(1000, 30000) }}]: lost connection after {{ pick(["CONNECT", "EHLO", "AUTH"]) }} from unknown[{{ client }}]'
  - >-
    SYSLOG_TIME {{ hostname }} postfix/local[{{ number(1000, 30000) }}]: {{ "%010X" % number(2 ** 36, 2 ** 40 - 1) }}: to=<{{ pick(people) }}@corp.example>,
    relay=local, delay=0.02, delays=0.01/0/0/0.01, dsn=2.0.0, status=sent (delivered to mailbox)
  - >-
    SYSLOG_TIME {{ hostname }} postfix/smtp[{{ number(1000, 30000) }}]: {{ "%010X" % number(2 ** 36, 2 ** 40 - 1) }}: to=<accounts@{{ pick(partners.split()) }}>,
    relay={{ gateway }}[{{ gateway }}]:25, delay=0.09, delays=0.02/0.01/0.02/0.04, dsn=2.0.0, status=sent (250 2.0.0 Ok)
