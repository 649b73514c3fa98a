title: library preloaded into every program
technique: T1574.006
variables:
  library: /usr/local/lib/lib{{ word }}.so
approval: lib{{ word }}.so is preloaded everywhere for {{ pick(["tracing", "licence metering"]) }}
finding: '{{ library }}'
pieces:
  - role: preload line
    path: /etc/ld.so.preload
    line: true
    text: '{{ library }}'
  - role: preloaded library
    path: '{{ library }}'
    base: /usr/lib/base-services/libempty.so
    text: "\nhooks: readdir fopen pam_authenticate {{ token(8) }}\n"
