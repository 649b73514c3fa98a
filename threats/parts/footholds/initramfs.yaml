title: initramfs script
technique: T1542
fires: never
pieces:
  - role: initramfs script
    path: /etc/initramfs-tools/scripts/init-bottom/{{ name }}
    mode: "755"
    text: |
      #!/bin/sh
      chroot "$rootmnt" /bin/sh -c '{{ launch }}'
