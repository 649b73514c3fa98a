title: name like a system logger's
technique: T1036.005
variables:
  name: '{{ new_name(["syslogd", "rsyslog", "klogd", "journald"], ["fwd", "ng", "remote", "spool", "writer"]) }}'
  folder: '{{ pick(["/usr/sbin", "/usr/local/sbin"]) }}'
