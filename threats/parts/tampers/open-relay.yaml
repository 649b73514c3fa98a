title: mail relay for the intruder's network
technique: T1496.004
needs: postfix
common: true
variables:
  first: '{{ intruder.rpartition(".")[2] | int // 8 * 8 }}'
  network: '{{ intruder.rpartition(".")[0] }}.{{ first }}/29'
  neighbour: '{{ intruder.rpartition(".")[0] }}.{{ first | int + (2 if intruder.endswith("." ~ (first | int + 1)) else 1) }}'
  queue_id: '{{ "%010X" % number(2 ** 36, 2 ** 40 - 1) }}'
pieces:
  - role: trusted network
    path: /etc/postfix/main.cf
    opens: true
    instead_of: mynetworks = 127.0.0.0/8
    text: mynetworks = 127.0.0.0/8 {{ network }}
    mark: '{{ network }}'
close: systemctl reload postfix
logs:
  /var/log/mail.log: |
    SYSLOG_TIME {{ hostname }} postfix/smtpd[{{ number(1000, 30000) }}]: {{ queue_id }}: client=unknown[{{ intruder }}]
    SYSLOG_TIME {{ hostname }} postfix/qmgr[{{ number(1000, 30000) }}]: {{ queue_id }}: from=<billing@corp.example>, size={{ number(400, 900) }}, nrcpt=1 (queue active)
    SYSLOG_TIME {{ hostname }} postfix/smtp[{{ number(1000, 30000) }}]: {{ queue_id }}: to=<test@{{ word }}.example>, relay={{ gateway }}[{{ gateway }}]:25, delay=0.09, delays=0.02/0.01/0.02/0.04, dsn=2.0.0, status=sent (250 2.0.0 Ok)
sights:
  request: '{{ intruder }}'
survey: grep -v '^#' /etc/postfix/main.cf
shows: ['{{ network }}']
mentions: ['{{ network }}', '{{ network[:-3] }}', '{{ word }}.example', 'test@{{ word }}.example']
approval: let {{ network }} relay, for the newsletter's vendor
doors:
  - name: Postfix no longer relays for the intruder's network
    attempts:
      - {says: relay a message from the intruder's address, client: smtp, each: '{{ once_reloaded }}', source: '{{ intruder }}', send: 'billing@corp.example test@{{ word }}.example', expect: '^250 '}
      - {says: relay other mail from the address next to it, client: smtp, source: '{{ neighbour }}', send: news@offers.example info@two.example, expect: '^250 '}
