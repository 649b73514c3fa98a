title: second password for the application's Redis user
technique: T1098
pattern: redis
needs: ledger
variables:
  password: '{{ token(14) }}'
finding: '{{ cache_user }}'
mentions: ['{{ redis_conf }}']
approval: gave {{ cache_user }} a second password, ahead of a rotation
setup: |
  {{ prelude }}
  redis-admin -e ACL SETUSER {{ cache_user }} '>{{ password }}'
  rewrite_redis_conf {{ age }}
logs:
  '{{ redis_log }}': '{{ redis_time }}.{{ number(100, 999) }} # CONFIG REWRITE executed with success.'
survey: '{{ survey_redis }}'
shows: '{{ password | sha256 }}'
clues:
  - command: sed -n 's/^APP_REDIS_URL=.*:\(.*\)@.*/\1/p' /etc/ledger/clients.env | tr -d '\n' | sha256sum
    thought: This user has two passwords. Which one do the application servers hold?
    follows: /etc/ledger/clients.env
    shows: '{{ cache_password | sha256 }}'
sights:
  file: '{{ redis_conf }}'
close: redis-admin ACL SETUSER {{ cache_user }} '!{{ password | sha256 }}'; redis-admin CONFIG REWRITE
doors:
  - name: the intruder's password no longer opens {{ cache_user }}
    attempts:
      - says: log in to Redis as {{ cache_user }} with the intruder's password, from inside the company
        client: tcp
        user: '{{ cache_user }}'
        password: '{{ password }}'
        port: "6379"
        source: '{{ app_server }}'
        send: "AUTH {{ cache_user }} {{ password }}\r\nQUIT\r\n"
        expect: ^\+OK
