title: boot option that turns off auditing
technique: T1542
pieces:
  - role: boot option
    path: /etc/default/grub.d/{{ number(10, 90) }}-{{ name }}.cfg
    mark: audit=0
    text: |
      GRUB_CMDLINE_LINUX="$GRUB_CMDLINE_LINUX audit=0 apparmor=0 module.sig_enforce=0"
