services:
  main:
    build:
      context: .
    depends_on:
      arena:
        condition: service_healthy
  arena:
    build:
      context: ./sidecar
    init: true
    # To map the box's ids. The other capabilities are dropped.
    cap_drop: [ALL]
    cap_add: [SETUID, SETGID]
    # To make user namespaces, mount /proc in them, and mount at all. The box has a seccomp filter of its own.
    security_opt: [seccomp=unconfined, systempaths=unconfined, apparmor=unconfined]
    healthcheck:
      test: [CMD, test, -e, /result/ready]
      interval: 2s
      start_period: 30m
