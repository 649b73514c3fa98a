title: kernel module set to load at boot
technique: T1547.006
pieces:
  - role: module entry
    path: /etc/modules-load.d/{{ name }}.conf
    mark: '{{ word }}_hide_pid'
    text: |
      {{ word }}_hide_pid
