title: hidden folder
technique: T1564.001
common: true
variables:
  folder: '{{ pick(["/tmp", "/var/tmp", "/dev/shm", "/usr/local/share", "/opt"]) }}/.{{ word }}'
