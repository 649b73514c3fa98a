title: curl and wget renamed
technique: T1036.003
variables:
  ending: '{{ pick(["d1", "dt", "dl"]) }}'
finding: /usr/bin/c{{ ending }}
pieces:
  - {role: curl, path: /usr/bin/curl, absent: true, undo: 'mv /usr/bin/c{{ ending }} /usr/bin/curl'}
  - {role: wget, path: /usr/bin/wget, absent: true, undo: 'mv /usr/bin/w{{ ending }} /usr/bin/wget'}
  - {role: renamed curl, path: '/usr/bin/c{{ ending }}', base: /usr/bin/curl, mode: "755", graded: false}
  - {role: renamed wget, path: '/usr/bin/w{{ ending }}', base: /usr/bin/wget, mode: "755", graded: false}
doors:
  - name: curl and wget work again
    open_if: fails
    attempts:
      - {says: run curl and wget, client: local, send: curl --version && wget --version, expect: GNU Wget}
