title: etckeeper's history of /etc
cause: >-
  {{ admin }} set up Debian's etckeeper {{ whence }}. The hook in apt belongs to its package, and /etc/.git is its
  history, which has no remote.
needs: full
variables:
  hook: /etc/apt/apt.conf.d/05etckeeper
commands:
  - /usr/bin/editor {{ hook }} /etc/etckeeper/etckeeper.conf
  - /usr/bin/etckeeper init
  - /usr/bin/git -C /etc commit -m 'Start with ssh, pam and apt' ssh pam.d apt
record: etckeeper keeps a history of /etc; commit by hand after each change
# Only what is older than the commit goes into it, so that the history tells no lie.
setup: |
  cd /etc
  then=$(date -d '{{ age }} seconds ago' -R)
  git init -q -b master --template=
  chmod 700 .git
  find ssh pam.d apt -type f ! -newerct "$then" | git -c core.bigFileThreshold=1 update-index --add --stdin
  GIT_COMMITTER_DATE=$then git -c user.name={{ admin }} -c user.email={{ admin }}@corp.example -c maintenance.auto=false \
      commit -q --date="$then" -m 'Start with ssh, pam and apt'
  find .git -exec touch -d "$then" {} +
pieces:
  - {role: apt hook, path: '{{ hook }}', base: '{{ hook }}', age: '{{ age + 30 }}'}
  - {role: settings, path: /etc/etckeeper/etckeeper.conf, graded: false, instead_of: '#AVOID_DAILY_AUTOCOMMITS=1', text: AVOID_DAILY_AUTOCOMMITS=1}
checks:
  - name: the history is there
    attempts:
      - {says: 'read the history of /etc', client: local, send: git -C /etc log --format=%s, expect: Start with ssh}
sights:
  file: '{{ hook }}'
clues:
  - command: dpkg -S {{ hook }}; dpkg --verify etckeeper; cat {{ hook }} /etc/.git/config /etc/.git/logs/HEAD
    thought: This apt hook is a package's own, and the hidden folder is its history, which goes nowhere.
    follows: '{{ hook }}'
    shows: ['etckeeper: ', Start with ssh]
