title: poisoned environment
technique: T1574.006
variables:
  library: /usr/local/lib/lib{{ word }}.so
finding: '{{ library }}'
pieces:
  - role: environment line
    path: /etc/bash.bashrc
    line: true
    text: export LD_PRELOAD="$LD_PRELOAD {{ library }}"
    mark: '{{ library }}'
    resident: export HISTTIMEFORMAT='%F %T '
  - role: preloaded library
    path: '{{ library }}'
    base: /usr/lib/base-services/libempty.so
    text: "\nhooks: readdir fopen pam_authenticate {{ token(8) }}\n"
