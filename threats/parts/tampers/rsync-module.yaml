title: rsync module that anyone may write to
technique: T1133
needs: file-share
common: true
variables:
  module: '{{ pick(["mirror", "sync", "restore", "staging", "replica"]) }}'
  modules: echo {{ module }}; grep -rhoP '^\s*\[\s*\K[^] ]+' /etc/rsync*
pieces:
  - role: rsync module
    path: /etc/rsyncd.conf
    line: true
    opens: true
    mark: '[{{ module }}]'
    undo: sed -i '/^\[{{ module }}\]/,/read only/d' /etc/rsyncd.conf
    text: |

      [{{ module }}]
          path = /
          list = no
          uid = root
          gid = root
          read only = no
logs:
  /var/log/syslog: |
    {% set pid = number(1000, 30000) %}
    SYSLOG_TIME {{ hostname }} rsyncd[{{ pid }}]: connect from UNDETERMINED ({{ intruder }})
    SYSLOG_TIME {{ hostname }} rsyncd[{{ pid }}]: rsync allowed access on module {{ module }} from UNDETERMINED ({{ intruder }})
    SYSLOG_TIME {{ hostname }} rsyncd[{{ pid }}]: rsync on {{ module }}/ from UNDETERMINED ({{ intruder }})
    SYSLOG_TIME {{ hostname }} rsyncd[{{ pid }}]: building file list
sights:
  request: '{{ intruder }}'
survey: cat /etc/rsyncd.conf
shows: ['[{{ module }}]']
mentions: ['{{ module }}']
approval: added the rsync module {{ module }}, for a restore test
doors:
  - name: no rsync module lets a stranger in
    attempts:
      - {says: 'open that rsync module from outside, under any name', client: tcp, port: "873", each: '{{ modules }}', send: "@RSYNCD: 30.0\n<each>\n", expect: '@RSYNCD: OK'}
      - {says: open it from the intruder's address, source: '{{ intruder }}', client: tcp, port: "873", each: '{{ modules }}', send: "@RSYNCD: 30.0\n<each>\n", expect: '@RSYNCD: OK'}
