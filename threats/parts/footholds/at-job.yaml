title: queued at job
technique: T1053.002
fires: on an event
variables:
  # The queue letter, the job's number, and a date in the 2040s as minutes since 1970.
  job: a{{ "%05x" % unique(range(2, 200)) }}{{ "%08x" % number(37000000, 40000000) }}
pieces:
  - role: at job
    path: /var/spool/cron/atjobs/{{ job }}
    mode: "700"
    text: |
      #!/bin/sh
      # atrun uid=0 gid=0
      {{ launch }}
