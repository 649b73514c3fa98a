title: compiled, with a daemon's title and no connection
technique: T1205
variables:
  compiled: "yes"
  no_network: "yes"
  process_title: '{{ pick(["/sbin/udevd -d", "/usr/sbin/acpid", "dbus-daemon --system", "/sbin/agetty tty7", "/usr/lib/systemd/systemd-journald"]) }}'
