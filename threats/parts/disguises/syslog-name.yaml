title: name like a system logger's
technique: T1036.005
variables:
  name: '{{ new_name("syslogd rsyslog klogd journald auditd loggerd logrotate syslog".split(), "fwd ng remote spool writer flush relay filter upload sink mux buffer".split()) }}'
  folder: '{{ pick(["/usr/sbin", "/usr/local/sbin"]) }}'
