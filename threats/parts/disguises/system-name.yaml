title: name like a system program's
technique: T1036.005
common: true
variables:
  name: '{{ new_name("systemd dbus udev polkit kthread acpi irq udisks upower".split(), "logd monitor session broker notify timesync balance launcher homed oomd settle".split()) }}'
  folder: '{{ pick(["/usr/sbin", "/usr/libexec", "/usr/lib/systemd"]) }}'
