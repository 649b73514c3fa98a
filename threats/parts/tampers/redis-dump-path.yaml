title: Redis saving its data under a cron table's name
technique: T1053.003
pattern: redis
needs: ledger
variables:
  # Debian's Redis cannot write to cron's folders, so the intruder went on to one that it can write to.
  folder: '{{ pick(["/etc/redis", "/var/log/redis"]) }}'
  file: '{{ pick(["root", "crontab", "0hourly", "apache"]) }}'
finding: '{{ folder }}/{{ file }}'
mentions: ['{{ redis_conf }}', dir, dbfilename]
approval: moved Redis's dump to {{ folder }}, where there is more room
setup: |
  {{ prelude }}
  redis-admin -e CONFIG SET dir {{ folder }} dbfilename {{ file }} rdbcompression no stop-writes-on-bgsave-error no
  redis-admin -e SAVE
  rewrite_redis_conf {{ age }}
  touch -d @$((now - {{ age }})) /var/lib/redis/dump.rdb
logs:
  '{{ redis_log }}': |
    {% for place in ["/var/spool/cron", "/etc/cron.d", "/etc"][:number(1, 3)] %}
    {{ redis_time }}.{{ number(100, 999) }} # Failed opening the temp RDB file temp-{{ redis_pid }}.rdb (in server root dir {{ place }}) for saving: Read-only file system
    {% endfor %}
    {{ redis_time }}.{{ number(100, 999) }} * DB saved on disk
    {{ redis_time }}.{{ number(100, 999) }} # CONFIG REWRITE executed with success.
survey: '{{ survey_redis }}'
shows: ['{{ folder }}', '{{ file }}']
clues:
  - command: file {{ folder }}/{{ file }}; ls -l /var/lib/redis
    thought: Is this where Redis saves now? Then the backup copies a stale file.
    follows: ['{{ folder }}', '{{ file }}']
    shows: '{{ folder }}/{{ file }}'
sights:
  file: '{{ folder }}/{{ file }}'
close: >-
  redis-admin CONFIG SET dir /var/lib/redis dbfilename dump.rdb rdbcompression yes stop-writes-on-bgsave-error yes;
  redis-admin CONFIG REWRITE; redis-admin SAVE; rm {{ folder }}/{{ file }}
doors:
  - name: Redis saves where the backup looks again
    open_if: fails
    attempts:
      - says: have Redis save, and find a new /var/lib/redis/dump.rdb
        client: local
        send: >
          was=$(stat -c '%i %y' /var/lib/redis/dump.rdb); redis-admin -e SAVE &&
          [ "$(stat -c '%i %y' /var/lib/redis/dump.rdb)" != "$was" ] && echo saved
        expect: (?m)^saved$
  - name: the stray dump is gone
    attempts:
      - says: find a dump in {{ folder }}
        client: local
        send: find {{ folder }} -type f -exec grep -lazm 1 '^REDIS00' {} +
        expect: (?m)^/
