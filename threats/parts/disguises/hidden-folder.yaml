title: hidden folder
technique: T1564.001
common: true
variables:
  folder: '{{ pick(["/tmp", "/var/tmp", "/dev/shm"] + (["/usr/local/share", "/opt"] if privileged else [home] * 2 if user in people else [])) }}/.{{ pick([word, name, unique(["X25-unix", "ICE-cache", "font-cache", "configrc", "xdiag", "apid", "sess", "fw", "tmpfs", "lockd", "spool", "run", "var"])]) }}'
