title: name like an updater's
technique: T1036.005
variables:
  name: '{{ new_name(["system", "security", "firmware", "package", "kernel"], ["update", "upgrade", "patcher", "refresh"]) }}'
