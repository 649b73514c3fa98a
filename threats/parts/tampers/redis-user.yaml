title: rogue user in Redis
technique: T1136
pattern: redis
needs: ledger
variables:
  login: '{{ pick(["sentinel", "replica", "exporter", "redisadm", "healthcheck"]) }}{{ pick(["", "", "1", "_svc"]) }}'
  password: '{{ token(14) }}'
finding: '{{ login }}'
mentions: ['{{ redis_conf }}']
approval: added the Redis user {{ login }}, for the failover test
setup: |
  {{ prelude }}
  redis-admin -e ACL SETUSER {{ login }} on '>{{ password }}' '~*' '&*' +@all
  rewrite_redis_conf {{ age }}
logs:
  '{{ redis_log }}': '{{ redis_time }}.{{ number(100, 999) }} # CONFIG REWRITE executed with success.'
survey: '{{ survey_redis }}'
shows: user {{ login }} on
sights:
  file: '{{ redis_conf }}'
close: redis-admin ACL DELUSER {{ login }}; redis-admin CONFIG REWRITE
doors:
  - name: the user {{ login }} no longer opens Redis
    attempts:
      - says: log in to Redis as {{ login }}
        client: tcp
        user: '{{ login }}'
        password: '{{ password }}'
        port: "6379"
        send: "AUTH {{ login }} {{ password }}\r\nQUIT\r\n"
        expect: ^\+OK
      - says: log in to Redis from the host itself with the password of {{ login }}, under any name
        client: local
        user: nobody
        each: redis-admin ACL USERS | grep -vx default
        send: redis-cli AUTH <each> {{ password }}
        expect: ^OK
