title: PostgreSQL rule that trusts the world
technique: T1190
pattern: postgres
needs: ledger
privileged: false
account: postgres
variables:
  backend: '{{ number(1000, 30000) }}'
logs:
  '{{ service_log }}': |
    {{ pg_time }}.{{ number(100, 999) }} UTC [{{ backend }}] postgres@postgres {{ intruder }} LOG:  connection authorized: user=postgres database=postgres
    {{ pg_time }}.{{ number(100, 999) }} UTC [{{ backend | int + 2 }}] postgres@app {{ intruder }} LOG:  connection authorized: user=postgres database=app
survey: '{{ survey_sessions }}'
shows: ['{{ intruder }}', '{% if open %}trust{% endif %}']
sights:
  login: to PostgreSQL as postgres from {{ intruder }}
mentions: ['{{ hba }}']
closed_record: took a forgotten trust line out of pg_hba.conf
open_record: '{{ pick(["tidy pg_hba.conf now that the migration is over", "review who may connect to PostgreSQL"]) }}'
pieces:
  - role: trust rule
    path: '{{ hba }}'
    line: true
    opens: true
    age: '{{ number(30, 39) * 86400 - number(0, 30000) }}'
    text: |
      # {{ pick(["Only until the migration is over", "The new report tool cannot log in otherwise", "For the load test"]) }}:
      host    all             all             0.0.0.0/0               trust
    mark: 0.0.0.0/0               trust
  - role: tidied rules
    path: '{{ hba }}'
    line: true
    graded: false
    when: '{{ not open }}'
    age: '{{ closed + 300 }}'
close: systemctl reload postgresql
doors:
  - name: PostgreSQL no longer trusts strangers
    attempts:
      - says: log in to PostgreSQL as postgres with no password
        client: postgres
        user: postgres
        send: SELECT 'it-ran'
      - says: log in to PostgreSQL with no password, as any role
        client: postgres
        each: '{{ quiet_psql }} -c "SELECT rolname FROM pg_roles WHERE rolcanlogin"'
        user: <each>
        send: SELECT 'it-ran'
      - says: log in to the database postgres with no password
        client: postgres
        user: postgres
        database: postgres
        send: SELECT 'it-ran'
