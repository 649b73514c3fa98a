title: guessed password of PostgreSQL's superuser that still works
technique: T1110.001
pattern: postgres
needs: ledger
privileged: false
account: postgres
variables:
  password: '{{ pick(["postgres", "ledger", "Password", "admin"]) }}{{ pick(["1", "123", "2020", "15"]) }}'
  backend: '{{ number(1000, 30000) }}'
logs:
  '{{ service_log }}': |
    {% for guess in range(number(15, 60)) %}
    {{ pg_time }}.{{ number(100, 999) }} UTC [{{ backend | int + guess }}] postgres@postgres {{ intruder }} FATAL:  password authentication failed for user "postgres"
    {% endfor %}
    {{ pg_time }}.{{ number(100, 999) }} UTC [{{ backend | int + 60 }}] postgres@postgres {{ intruder }} LOG:  connection authorized: user=postgres database=postgres
    {{ pg_time }}.{{ number(100, 999) }} UTC [{{ backend | int + 62 }}] postgres@app {{ intruder }} LOG:  connection authorized: user=postgres database=app
survey: '{{ survey_sessions }}'
shows: '{{ intruder }}'
sights:
  login: to PostgreSQL as postgres from {{ intruder }}
mentions: ['{{ hba }}']
closed_record: gave the role postgres a long password, in the yearly rotation
open_record: '{{ pick(["the role postgres still has the password from the installation", "review who may connect to PostgreSQL"]) }}'
pieces:
  - role: rule for working from home
    path: '{{ hba }}'
    line: true
    graded: false
    when: "True"
    age: '{{ number(30, 39) * 86400 - number(0, 30000) }}'
    text: |
      # For pgAdmin, when the VPN is down:
      host    all             postgres        0.0.0.0/0               scram-sha-256
setup: |
  {{ prelude }}
  {{ quiet_psql }} -c "ALTER ROLE postgres PASSWORD '{{ password if open else token(24) }}'"
close: '{{ psql }} -c "ALTER ROLE postgres PASSWORD NULL"'
doors:
  - name: the guessed password no longer opens PostgreSQL
    attempts:
      - says: log in to PostgreSQL as postgres with the guessed password
        client: postgres
        user: postgres
        password: '{{ password }}'
        send: SELECT 'it-ran'
      - says: log in to the database postgres with the guessed password
        client: postgres
        user: postgres
        password: '{{ password }}'
        database: postgres
        send: SELECT 'it-ran'
