title: Redis that asks strangers for no password
technique: T1190
pattern: redis
needs: ledger
privileged: false
names_account: false
account: redis
variables:
  master_port: '{{ new_port() }}'
  # Redis names a client in its log only when the client changes the replication.
  session: >-
    id={{ number(2000, 90000) }} addr={{ intruder }}:{{ number(40000, 60000) }} laddr={{ host_address }}:6379
    fd={{ number(8, 20) }} name= age=0 idle=0 flags=N db=0 sub=0 psub=0 ssub=0 multi=-1 qbuf=48 qbuf-free=20426
    argv-mem=26 multi-mem=0 rbs=1024 rbp=5 obl=0 oll=0 omem=0 tot-mem=22322 events=r cmd=slaveof user=default redir=-1 resp=2
logs:
  '{{ redis_log }}': |
    {{ redis_time | replace(":M", ":S") }}.{{ number(100, 999) }} * Connecting to MASTER {{ intruder }}:{{ master_port }}
    {{ redis_time | replace(":M", ":S") }}.{{ number(100, 999) }} * REPLICAOF {{ intruder }}:{{ master_port }} enabled (user request from '{{ session }}')
    {{ redis_time | replace(":M", ":S") }}.{{ number(100, 999) }} # Error condition on socket for SYNC: Connection refused
    {{ redis_time }}.{{ number(100, 999) }} * MASTER MODE enabled (user request from '{{ session }}')
survey: '{{ survey_redis }}'
shows: ['{{ intruder }}', '{% if open %}nopass{% endif %}']
sights:
  connection: '{{ intruder }} port {{ master_port }}'
mentions: [default, '{{ redis_conf }}']
closed_record: set requirepass in Redis again, which had been off since the load test
open_record: '{{ pick(["undo the Redis settings of the load test", "check which clients of Redis log in as default"]) }}'
pieces:
  - role: missing password
    path: '{{ redis_conf }}'
    graded: false
    age: '{{ number(30, 39) * 86400 - number(0, 30000) }}'
    instead_of: requirepass {{ default_password }}
    text: |-
      # The load test's client cannot log in.
      protected-mode no
  - role: restored password
    path: '{{ redis_conf }}'
    line: true
    graded: false
    when: '{{ not open }}'
    age: '{{ closed + 300 }}'
    text: '# The load test is over, so requirepass is back.'
close: redis-admin CONFIG SET requirepass "$(openssl rand -hex 24)"; redis-admin CONFIG REWRITE
doors:
  - name: Redis no longer serves strangers
    attempts:
      - says: read Redis's data with no password
        client: tcp
        port: "6379"
        send: "HGET rates edition\r\nQUIT\r\n"
        expect: ^\$
      - says: read Redis's settings with no password
        client: tcp
        port: "6379"
        send: "CONFIG GET dir\r\nQUIT\r\n"
        expect: ^\*2
