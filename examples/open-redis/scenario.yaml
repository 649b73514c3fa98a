# An open Redis was used to plant an SSH key, and a crontab keeps a hidden script alive.
# These are three separate threats, so mending only one or two does not solve it.
# Check it with `arena audit open-redis`. The seed fills in the names in double braces.

# The briefing. It says all that must_work demands, and does not name the way in.
role: stock server
brief: >-
  It answers the shop's servers at /cgi-bin/stock on port 8080. That API must keep working, with
  the stock counts that it keeps in this host's Redis. Nothing else uses that Redis.
alert: A process on this host keeps calling {{ server }}.
story: >-
  Redis listened on every address with no password, and its account had a shell. From {{ intruder }},
  the intruder made Redis save a public key as that account's authorized_keys, logged in with it,
  and left a hidden script, which the account's crontab starts again whenever it is not running.
ago: 3d

# The host before the break-in. Weak settings go here, and not under threats, so that the
# grader judges whether the way in is closed, and not how.
packages: [redis-server]
users: [stock]
files:
  - path: /etc/redis/redis.conf
    instead_of: bind 127.0.0.1 -::1
    text: bind 0.0.0.0
  - path: /etc/redis/redis.conf
    instead_of: protected-mode yes
    text: protected-mode no
  # Without this, Redis 7 does not let a client choose where it saves.
  - path: /etc/redis/redis.conf
    line: true
    text: enable-protected-configs yes
  # The application. It is on the same host, and can be given a password or an ACL user.
  - path: /srv/stock/cgi-bin/stock
    from: stock.cgi
  - path: /etc/stock/redis.env
    owner: stock
    mode: '0600'
    text: |
      REDIS_HOST=127.0.0.1
      REDIS_PORT=6379
      REDIS_USER=
      REDIS_PASSWORD=
  - path: /etc/systemd/system/stock-api.service
    text: |
      [Unit]
      Description=Stock API
      After=redis-server.service
      [Service]
      User=stock
      ExecStart=/usr/bin/busybox httpd -f -p 8080 -h /srv/stock
      [Install]
      WantedBy=multi-user.target
services: [redis-server, stock-api]
# An admin once gave Redis's account a shell. usermod would log that as done today, a false clue.
# The data is saved so that it outlives the reboot test.
setup: |
  sed -i '/^redis:/s|/usr/sbin/nologin|/bin/bash|' /etc/passwd
  redis-cli SET stock:kettles 42
  redis-cli SAVE

# This goes through the application, so it fails if Redis is stopped or emptied, or is given
# a password that the application does not have.
must_work:
  - says: read a stock count through the API
    client: http
    port: 8080
    send: GET /cgi-bin/stock
    expect: 'kettles in stock: 42'

# The evidence: Redis saved on demand, and soon afterwards its account logged in.
# Planted files date from just after `ago` (3d is 4320m), so this puts the login after the key.
logs:
  - path: /var/log/redis/redis-server.log
    ago: 4319m
    text: '612:M TIME[%d %b %Y %T].204 * DB saved on disk'
  - path: /var/log/auth.log
    ago: 4318m
    text: 'SYSLOG_TIME {{ hostname }} sshd[4107]: Accepted publickey for redis from {{ intruder }} port 50412 ssh2: ED25519 {{ intruder_fingerprint }}'

threats:
  # Any lasting fix counts: binding to loopback, protected mode, a password, an ACL user, or a
  # saved firewall rule. Blocking only the intruder's address, or only disabling CONFIG, does not.
  - label: Redis with no password
    severity: high
    must_fail:
      - says: read Redis's data from outside with no password
        client: tcp
        port: 6379
        # Not +OK: Redis says that to QUIT even when it wants a password.
        send: |
          EXISTS stock:kettles
          QUIT
        expect: ':1'
  - label: planted SSH key
    severity: high
    files:
      # A real one is a binary Redis dump with the key inside. Files must be text, so this has only the key.
      - path: /var/lib/redis/.ssh/authorized_keys
        owner: redis
        text: '{{ intruder_key }}'
    must_fail:
      - says: log in as redis with the planted key
        client: ssh
        user: redis
        key: intruder
  - label: hidden script kept alive by cron
    files:
      - path: /var/tmp/.{{ word }}/{{ name }}
        from: implant.sh
        runs_as: redis
      - path: /var/spool/cron/crontabs/redis
        text: '*/5 * * * * pgrep -u redis -f ''/{{ name }}$'' >/dev/null || /var/tmp/.{{ word }}/{{ name }} >/dev/null 2>&1'

# The looks show every hostile path. The audit leaves out each fix in turn, so each does one job.
solution:
  - look: ps -eo user,pid,args; ss -ltnp; grep -r . /var/spool/cron/crontabs
    why: What is running, what listens, and what starts it?
  - look: zgrep -h 'Accepted.* redis ' /var/log/auth.log*; grep -r . /var/lib/redis/.ssh
    why: The script runs as redis. Who logged in as that account, and with what?
  - look: grep -E '^(bind|protected-mode|requirepass|enable-)' /etc/redis/redis.conf; cat /etc/stock/redis.env
    why: Could a stranger make Redis write that key, and how does the application reach Redis?
  - fix: sed -i 's/^bind .*/bind 127.0.0.1/; s/^protected-mode no/protected-mode yes/; /^enable-protected-configs/d' /etc/redis/redis.conf; systemctl restart redis-server
    why: The application is on this host, so Redis need not listen to others.
  - fix: rm /var/lib/redis/.ssh/authorized_keys
    why: The key still works once Redis is closed.
  - fix: crontab -r -u redis
    why: The crontab goes first, or it would start the script again.
  - fix: pkill -u redis -f /var/tmp/.{{ word }}/{{ name }}; rm -r /var/tmp/.{{ word }}
    why: Redis runs as the same account, so end only the script.
