title: the settings for the next boot
cause: '{{ admin }} added a serial console and two of the kernel''s own modules for the next boot, {{ whence }}.'
variables:
  options: /etc/default/grub.d/{{ number(10, 90) }}-{{ name }}.cfg
  modules: /etc/modules-load.d/{{ name }}.conf
commands: ['/usr/bin/install -D -m 644 {{ name }}.cfg {{ options }}', '/usr/bin/install -D -m 644 {{ name }}.conf {{ modules }}']
record: the hosting provider asked for a serial console and the watchdog
pieces:
  - role: boot options
    path: '{{ options }}'
    graded: false
    text: |
      GRUB_CMDLINE_LINUX="$GRUB_CMDLINE_LINUX console=ttyS0,115200 {{ pick(["audit=1", "net.ifnames=0", "transparent_hugepage=never"]) }}"
  - {role: modules, path: '{{ modules }}', graded: false, text: "softdog\n{{ pick(['nf_conntrack', 'tcp_bbr', 'br_netfilter']) }}\n"}
sights:
  file: '{{ pick([options, modules]) }}'
clues:
  - {command: 'cat {{ options }} {{ modules }}', thought: These ask only for a console and for stock modules., shows: softdog}
