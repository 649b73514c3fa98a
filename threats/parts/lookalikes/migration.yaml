title: a change to the database's schema
cause: '{{ admin }} added a view on the host itself, as the statements in {{ service_log }} show.'
needs: ledger
variables:
  session: '{{ pg_time }}.{{ number(100, 999) }} UTC [{{ number(1000, 30000) }}] postgres@app [local]'
  view: '{{ pick(["open", "recent", "large"]) }}_{{ word }}'
  statements: CREATE VIEW {{ view }} AS SELECT * FROM daily_totals; COMMENT ON VIEW {{ view }} IS '{{ ticket }}'
commands: /usr/bin/su postgres -c psql
record: added the view {{ view }}, for the finance team
setup: |
  {{ prelude }}
  {{ quiet_psql }} -c "{{ statements }}"
logs:
  '{{ service_log }}': |
    {{ session }} LOG:  statement: {{ statements }}
