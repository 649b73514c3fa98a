title: guessing at PostgreSQL that failed
cause: Somebody at {{ address }} tried to log in as postgres, but {{ service_log }} shows that every try was refused.
needs: ledger
variables:
  address: '{{ new_address() }}'
  backend: '{{ number(1000, 30000) }}'
logs:
  '{{ service_log }}': |
    {% for guess in range(number(15, 40)) %}
    TIME[%F %T].{{ number(100, 999) }} UTC [{{ backend | int + guess }}] postgres@postgres {{ address }} FATAL:  no pg_hba.conf entry for host "{{ address }}", user "postgres", database "postgres", no encryption
    {% endfor %}
sights:
  login: to PostgreSQL as postgres from {{ address }}
clues:
  - command: zgrep -ohE ' postgres@\S+ [0-9.]+ (FATAL|LOG)' {{ service_log }}* | sort | uniq -c
    thought: Who tried the database's superuser? An address that was only refused never got in.
    shows: '{{ address }} FATAL'
