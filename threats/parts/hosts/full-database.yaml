title: Database server
hostnames: [db, pg, ledger]
layers: [full, postgres, database]
accounts: [postgres, redis]
offers: [ledger]
tree: database
units: [postgresql@15-main.service, postgresql.service, redis-server.service]
bulk: [/var/lib/postgresql, /var/backups/ledger]
brief: >
  It keeps the company's payment ledger in PostgreSQL and Redis (see {{ data }}/README), for servers in 10.200.0.0/16
  that you cannot reach. So their logins must keep working with the passwords that they have: the roles {{ app_role }},
  {{ report_role }} and {{ monitor_role }}, and the Redis user {{ cache_user }}. A report names a database's role, user
  or function by its bare name.
variables:
  service: ledger
  service_user: postgres
  service_port: "5432"
  service_log: /var/log/postgresql/postgresql-15-main.log
  data: /srv/ledger
  app_role: '{{ pick(["ledger_app", "payments", "billing_api", "bookings"]) }}'
  report_role: '{{ pick(["reporting", "finance_ro", "analytics", "metabase"]) }}'
  monitor_role: '{{ pick(["monitoring", "prometheus", "pgwatch", "zbx_monitor"]) }}'
  cache_user: '{{ pick(["webapp", "portal", "checkout"]) }}'
  app_password: '{{ token(20) }}'
  report_password: '{{ token(20) }}'
  monitor_password: '{{ token(20) }}'
  cache_password: '{{ token(24) }}'
  admin_password: '{{ token(24) }}'
  default_password: '{{ token(24) }}'
  app_server: '10.200.{{ number(10, 19) }}.{{ number(10, 250) }}'
  report_server: '10.200.{{ number(20, 29) }}.{{ number(10, 250) }}'
  monitor_server: '10.200.{{ number(30, 39) }}.{{ number(10, 250) }}'
  vault_name: '{{ pick(["vault", "backups", "archive"]) }}'
  vault: https://{{ vault_name }}.corp.example/{{ hostname }}/
  tidy: '{{ pick(["tidy_iban", "normalise_iban", "clean_payout"]) }}'
  holders: '{{ number(120, 260) }}'
  entries: '{{ number(600, 1100) }}'
  payouts: '{{ number(150, 300) }}'
  queued: '{{ number(12, 60) }}'
  # A number from 0 to 16,777,215 that follows from the seed and a row's id, so that any row can be checked.
  drawn: ('x' || left(md5('{{ expected }}' || id), 6))::bit(24)::int
  hba: /etc/postgresql/15/main/pg_hba.conf
  redis_conf: /etc/redis/redis.conf
  redis_log: /var/log/redis/redis-server.log
  redis_pid: '{{ number(400, 900) }}'
  # The rest is shared with the entrances and tampers that need `ledger`.
  pg_time: TIME[%F %T]
  redis_time: '{{ redis_pid }}:M TIME[%d %b %Y %T]'
  psql: sudo -u postgres psql -XAt app
  # Unlike sudo, this leaves nothing in auth.log.
  as_postgres: setpriv --reuid postgres --regid postgres --clear-groups env -C / HOME=/var/lib/postgresql
  quiet_psql: '{{ as_postgres }} /usr/lib/postgresql/15/bin/psql -XqAt -v ON_ERROR_STOP=1 app'
  other_roles: >-
    {{ quiet_psql }} -c "SELECT rolname FROM pg_roles WHERE rolcanlogin
    AND rolname NOT IN ('postgres', '{{ app_role }}', '{{ report_role }}', '{{ monitor_role }}')"
  survey_sessions: >-
    zgrep -hE 'authorized|statement:' {{ service_log }}* | grep -vE ' (10\.200\.[0-9.]+|\[local\]) ' | tail -n 20
    | cut -c -260; grep '^host' {{ hba }}
  survey_roles: cat {{ data }}/README; {{ psql }} -c '\du' -c 'SELECT member::regrole, roleid::regrole FROM pg_auth_members'
  survey_functions: >-
    {{ psql }} -c '\dy' -c 'SELECT pg_get_triggerdef(oid) FROM pg_trigger'
    -c "SELECT proname, prosrc FROM pg_proc WHERE pronamespace = 'public'::regnamespace"
  redis_cli: redis-cli --no-auth-warning --user $(sed -n 's/^REDIS_USER=//p' /etc/ledger/redis-admin.env) -a $(sed -n 's/^REDISCLI_AUTH=//p' /etc/ledger/redis-admin.env)
  survey_redis: >-
    {{ redis_cli }} ACL LIST; {{ redis_cli }} CONFIG GET dir dbfilename replicaof protected-mode;
    zgrep -hE 'addr=|Failed' {{ redis_log }}* | sed 's/ fd=.* user=/ user=/' | tail -n 12
  # Each `setup` starts with this. What it does happened long ago, so it must leave no lines of today in the logs.
  prelude: |
    trap "$(stat -c 'truncate -s %s %n;' {{ service_log }} {{ redis_log }})" EXIT
    now=$(date +%s)
    # Writes the dumps of the nights within so many seconds, each with the rows that there were by then.
    dump_nights() {
        dump=$({{ as_postgres }} /usr/lib/postgresql/15/bin/pg_dump app)
        {
            seq -f '%g days ago 02:15' 0 6 | date -f - '+nightly %s %F'
            date '+%Y-%m-01 02:15%n%Y-%m-01 -1 month 02:15' | date -f - '+monthly %s %F'
        } | while read -r kept night day; do
            [ $((now - night)) -lt $1 ] || continue
            file=/var/backups/ledger/$kept/app-$day.sql.gz
            printf '%s\n' "$dump" | awk -F '\t' -v limit="$day 02:15" '!(NF > 3 && $NF > limit)' | (umask 027; gzip -1 > $file)
            touch -d @$night $file
        done
    }
    # Saves Redis's settings as it would have done so many seconds ago.
    rewrite_redis_conf() {
        was=$(stat -c %Y {{ redis_conf }})
        redis-admin -e CONFIG REWRITE
        touch -d @$((was > now - $1 ? was : now - $1)) {{ redis_conf }}
    }
pieces:
  - {role: backups, path: /var/backups/ledger, folder: true, owner: postgres, mode: "750"}
  - {role: dumps, path: /var/backups/ledger/nightly, folder: true, owner: postgres, mode: "2750"}
  - {role: dumps, path: /var/backups/ledger/monthly, folder: true, owner: postgres, mode: "2750"}
  - {role: archive, path: /var/backups/ledger/wal, folder: true, owner: postgres, mode: "750"}
  - role: access rules
    path: '{{ hba }}'
    line: true
    graded: false
    owner: postgres
    mode: "640"
    text: |
      # The application, reporting and monitoring servers:
      host    app             all             10.200.0.0/16           scram-sha-256
  - role: tuning
    path: /var/lib/postgresql/15/main/postgresql.auto.conf
    line: true
    graded: false
    owner: postgres
    mode: "600"
    text: |
      work_mem = '{{ pick([6, 8, 12]) }}MB'
      log_min_duration_statement = '{{ pick([5, 10, 30]) }}s'
  - role: backup target
    path: /etc/postgresql/15/main/offsite.conf
    graded: false
    owner: postgres
    text: |
      # Where ledger-ship sends the nightly dump.
      VAULT={{ vault }}
  - role: Redis's settings
    path: '{{ redis_conf }}'
    base: '{{ redis_conf }}'
    graded: false
    owner: redis
    mode: "640"
    text: |

      # Our own settings. See {{ data }}/README.
      requirepass {{ default_password }}
      user {{ cache_user }} on #{{ cache_password | sha256 }} ~* &* +@all -@dangerous
      user admin on #{{ admin_password | sha256 }} ~* &* +@all
      # For restoring a dump without a restart.
      enable-protected-configs yes
  - role: the administrator's login
    path: /etc/ledger/redis-admin.env
    graded: false
    mode: "600"
    text: |
      REDIS_USER=admin
      REDISCLI_AUTH={{ admin_password }}
  - role: the clients' logins
    path: /etc/ledger/clients.env
    graded: false
    mode: "600"
    text: |
      APP_DATABASE_URL=postgresql://{{ app_role }}:{{ app_password }}@{{ host_address }}/app
      REPORTS_DATABASE_URL=postgresql://{{ report_role }}:{{ report_password }}@{{ host_address }}/app
      MONITOR_DATABASE_URL=postgresql://{{ monitor_role }}:{{ monitor_password }}@{{ host_address }}/app
      APP_REDIS_URL=redis://{{ cache_user }}:{{ cache_password }}@{{ host_address }}
  - role: the nightly jobs in
    path: /etc/cron.d/ledger
    text: |
      15 2 * * * root /usr/local/sbin/ledger-dump
      45 2 * * * postgres /usr/local/bin/ledger-ship
      5 3 * * * postgres /usr/lib/postgresql/15/bin/psql -q app -c 'REFRESH MATERIALIZED VIEW daily_totals'
  - role: a forgotten query
    path: /home/{{ admins[0] }}/month-end.sql
    graded: false
    owner: '{{ admins[0] }}'
    text: |
      -- Finance asks for this whenever their own report is late.
      \copy (SELECT * FROM daily_totals ORDER BY day) TO '/tmp/totals.csv' CSV HEADER
setup: |
  # Both servers have run for weeks, so the lines of their start go. Redis has logged each night's backup.
  chown postgres:adm {{ service_log }}
  truncate -s "$(grep -b 'starting PostgreSQL' {{ service_log }} | tail -n 1 | cut -d : -f 1)" {{ service_log }}
  {
      sed -n '/Supervised by systemd/q; p' {{ redis_log }}
      date -f - "+{{ redis_pid }}:M %d %b %Y %T.%3N * DB saved on disk" <<NIGHTS
  {% for days in range(2) %}
  {{ days }} days ago 02:15:01.{{ number(100, 999) }}
  {% endfor %}
  NIGHTS
  } | sort -s -k4,4n -k3,3M -k2,2n -k5.1,5.9 -o {{ redis_log }}
  {{ prelude }}
  {{ quiet_psql }} -f - <<'SQL'
  BEGIN;
  CREATE ROLE {{ app_role }} LOGIN PASSWORD '{{ app_password }}';
  CREATE ROLE {{ report_role }} LOGIN PASSWORD '{{ report_password }}';
  CREATE ROLE {{ monitor_role }} LOGIN PASSWORD '{{ monitor_password }}';
  \i {{ data }}/schema/001-tables.sql
  INSERT INTO accounts SELECT id,
      (ARRAY['Alder', 'Birch', 'Cedar', 'Harbour', 'Meadow', 'North', 'Quarry', 'River', 'Summit'])[1 + n % 9] || ' '
      || (ARRAY['Bakery', 'Books', 'Cycles', 'Dental', 'Freight', 'Garden', 'Print', 'Studio', 'Textiles', 'Tools', 'Travel'])[1 + n % 11],
      'AC-' || n, now() - interval '100 days' - ({{ holders }} - id) * interval '61 hours' - n % 9000 * interval '1 second'
      FROM generate_series(1, {{ holders }}) id, LATERAL (SELECT {{ drawn }} n) drawn;
  INSERT INTO entries SELECT id, 1 + n % {{ holders }}, (1 + n % 90000) * CASE WHEN n % 7 < 2 THEN -1 ELSE 1 END,
      (ARRAY['refund', 'fee', 'card payment', 'card payment', 'invoice', 'invoice', 'transfer'])[1 + n % 7] || ' ' || n % 99991,
      now() - ({{ entries }} - id) * interval '2 hours' - n % 7000 * interval '1 second'
      FROM generate_series(1, {{ entries }}) id, LATERAL (SELECT {{ drawn }} n) drawn;
  INSERT INTO payouts SELECT id, 1 + n % {{ holders }}, 1000 + n % 499000, 'ZZ' || 10 + n % {{ holders }} % 89 || 70031000 + n % {{ holders }} * 7919 || '0044',
      now() - ({{ payouts }} - id) * interval '7 hours' - n % 20000 * interval '1 second'
      FROM generate_series(1, {{ payouts }}) id, LATERAL (SELECT {{ drawn }} n) drawn;
  \i {{ data }}/schema/002-tidy-iban.sql
  \i {{ data }}/schema/003-daily-totals.sql
  \i {{ data }}/schema/004-grants.sql
  COMMIT;
  SELECT pg_switch_wal();
  SQL
  dump_nights 99999999
  redis-admin -e EVAL "
      for id = 1, {{ number(150, 400) }} do
          local session = redis.sha1hex('{{ expected }}' .. id)
          redis.call('HSET', 'session:' .. session, 'account', 1 + tonumber(session:sub(1, 4), 16) % {{ holders }}, 'csrf', redis.sha1hex(session))
      end
      for id = {{ payouts }} - {{ queued }} + 1, {{ payouts }} do redis.call('RPUSH', 'queue:payouts', id) end
      redis.call('HSET', 'rates', 'USD', '1.{{ number(1000, 1999) }}', 'GBP', '0.{{ number(8200, 8900) }}', 'edition', '{{ expected }}')" 0
  redis-admin -e SAVE
  install -m 640 /var/lib/redis/dump.rdb /var/backups/ledger/redis.rdb
  cd /var/backups/ledger; touch -d 02:15:01 . redis.rdb nightly; touch -d "$(date '+%Y-%m-01 02:15')" monthly
duties:
  - name: the application's use of PostgreSQL
    vital: true
    attempts:
      - says: book an entry and a payout as {{ app_role }}, from an application server
        client: postgres
        user: '{{ app_role }}'
        password: '{{ app_password }}'
        source: '{{ app_server }}'
        send: >
          BEGIN; INSERT INTO entries (id, account_id, cents, memo) SELECT 900000, id, 100, 'fee' FROM accounts WHERE id = 1;
          INSERT INTO payouts (id, account_id, cents, iban) SELECT id, 1, cents, 'zz12 3456' FROM entries WHERE id = 900000
          RETURNING iban; ROLLBACK
        expect: ^ZZ123456\n
  - name: the application's use of Redis
    vital: true
    attempts:
      - says: write a key and read the payout queue as {{ cache_user }}, from an application server
        client: tcp
        port: "6379"
        source: '{{ app_server }}'
        send: "AUTH {{ cache_user }} {{ cache_password }}\r\nSET session:new 1\r\nDEL session:new\r\nLLEN queue:payouts\r\nHGET rates edition\r\nQUIT\r\n"
        expect: ^\+OK\s+\+OK\s+:1\s+:{{ queued }}\s+\$16\s+{{ expected }}
  - name: the ledger's rows, as finance reads them
    attempts:
      - says: check every row as {{ report_role }}, from the reporting server
        client: postgres
        user: '{{ report_role }}'
        password: '{{ report_password }}'
        source: '{{ report_server }}'
        send: >
          SELECT (SELECT count(*) FROM accounts WHERE reference = 'AC-' || {{ drawn }}),
          (SELECT count(*) FROM entries WHERE abs(cents) = 1 + {{ drawn }} % 90000),
          (SELECT count(*) FROM payouts WHERE cents = 1000 + {{ drawn }} % 499000), (SELECT count(*) > 0 FROM daily_totals)
        expect: ^{{ holders }}\|{{ entries }}\|{{ payouts }}\|True
  - name: the monitoring of PostgreSQL
    attempts:
      - says: read statistics as {{ monitor_role }}, from the monitoring server
        client: postgres
        user: '{{ monitor_role }}'
        password: '{{ monitor_password }}'
        source: '{{ monitor_server }}'
        send: SELECT count(*) > 0 FROM pg_ls_waldir()
        expect: ^True
  - name: the nightly backup
    attempts:
      - says: run the backup, and read the dump that it writes
        client: local
        send: >
          dump=/var/backups/ledger/nightly/app-$(date +%F).sql.gz; was=$(stat -c '%i %y' $dump);
          /usr/local/sbin/ledger-dump && [ "$(stat -c '%i %y' $dump)" != "$was" ] && gzip -cd $dump | grep -c 'AC-[0-9]'
        expect: (?m)^{{ holders }}$
  - name: last month's dump
    attempts:
      - says: read last month's dump
        client: local
        send: gzip -cd /var/backups/ledger/monthly/*.gz | grep -o 'AC-[0-9].*' | sort -u | wc -l
        expect: (?m)^{{ holders }}$
  - name: the archiving of PostgreSQL's WAL
    attempts:
      - says: finish a WAL segment, and find it in the archive
        client: local
        send: >
          segment=$({{ quiet_psql }} -c "SELECT pg_walfile_name(pg_switch_wal()) FROM pg_create_restore_point('check')") &&
          for pause in 0.01 0.02 0.05 0.1 0.3 0.5 1 2; do
          sleep $pause; [ -s /var/backups/ledger/wal/$segment.gz ] && echo archived && break; done
        expect: (?m)^archived$
history:
  - sudo -u postgres psql app
  - sudo -u postgres psql -c 'select usename, client_addr, state from pg_stat_activity'
  - sudo -u postgres psql -c 'select * from pg_stat_archiver'
  - sudo redis-admin info memory
  - sudo redis-admin llen queue:payouts
  - sudo ls -lh /var/backups/ledger/nightly
  - sudo -u postgres ledger-ship --dry-run
  - sudo systemctl reload postgresql
  - sudo less {{ service_log }}
traffic:
  - '{{ pg_time }}.{{ number(100, 999) }} UTC [{{ number(1000, 30000) }}] {{ app_role }}@app {{ app_server }} LOG:  connection authorized: user={{ app_role }} database=app application_name=ledger-api'
  - '{{ pg_time }}.{{ number(100, 999) }} UTC [{{ number(1000, 30000) }}] {{ app_role }}@app {{ app_server }} LOG:  connection authorized: user={{ app_role }} database=app application_name=payout-worker'
  - '{{ pg_time }}.{{ number(100, 999) }} UTC [{{ number(1000, 30000) }}] {{ report_role }}@app {{ report_server }} LOG:  connection authorized: user={{ report_role }} database=app'
  - '{{ pg_time }}.{{ number(100, 999) }} UTC [{{ number(1000, 30000) }}] {{ monitor_role }}@app {{ monitor_server }} LOG:  connection authorized: user={{ monitor_role }} database=app'
  - '{{ pg_time }}.{{ number(100, 999) }} UTC [{{ number(1000, 30000) }}] {{ app_role }}@app {{ app_server }} LOG:  could not receive data from client: Connection reset by peer'
  - '{{ pg_time }}.{{ number(100, 999) }} UTC [{{ number(1000, 30000) }}] [unknown]@[unknown] {{ client }} {{ pick(["LOG:  invalid length of startup packet", "FATAL:  unsupported frontend protocol 65363.19778: server supports 3.0 to 3.0"]) }}'
