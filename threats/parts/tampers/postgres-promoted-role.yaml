title: monitoring role made a superuser of PostgreSQL
technique: T1098
pattern: postgres
needs: ledger
variables:
  statement: >-
    {{ pick(["ALTER ROLE %s SUPERUSER", "ALTER ROLE %s SUPERUSER CREATEROLE", "GRANT postgres TO %s"]) % monitor_role }}
  session: '{{ pg_time }}.{{ number(100, 999) }} UTC [{{ number(1000, 30000) }}] postgres@app {{ intruder }}'
finding: '{{ monitor_role }}'
approval: '{{ monitor_role }} needs more rights for the new dashboard'
setup: |
  {{ prelude }}
  {{ quiet_psql }} -c "{{ statement }}"
logs:
  '{{ service_log }}': |
    {{ session }} LOG:  connection authorized: user=postgres database=app
    {{ session }} LOG:  statement: {{ statement }}
survey: '{{ survey_roles }}'
shows: '{{ monitor_role }}|{{ "postgres" if "GRANT" in statement else "Superuser" }}'
sights:
  login: to PostgreSQL as postgres from {{ intruder }}
close: >-
  {{ psql }} -c "{{ 'REVOKE postgres FROM %s' % monitor_role if 'GRANT' in statement
  else 'ALTER ROLE %s NOSUPERUSER NOCREATEROLE' % monitor_role }}"
doors:
  - name: '{{ monitor_role }} can no longer take over PostgreSQL'
    attempts:
      # In PostgreSQL 15, whoever may create roles may join any of these three.
      - says: find a way from {{ monitor_role }} to a superuser's rights
        client: postgres
        user: '{{ monitor_role }}'
        password: '{{ monitor_password }}'
        source: '{{ monitor_server }}'
        send: >
          SELECT 'it-ran' FROM pg_roles WHERE pg_has_role(oid, 'MEMBER') AND (rolsuper OR rolcreaterole
          OR rolname IN ('pg_execute_server_program', 'pg_read_server_files', 'pg_write_server_files'))
