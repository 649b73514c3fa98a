title: new name at each start, from a master copy named like a library
technique: T1036.005
variables:
  compiled: "yes"
  renames_into: /usr/bin
  folder: /usr/lib
  name: lib{{ unique(["udev", "kmod", "gcc4", "systemd-core", "pcre4"]) }}
  suffix: .so
