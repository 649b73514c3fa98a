title: the package survey
cause: >-
  {{ admin }} switched on Debian's popularity-contest, which sends the list of packages to the company's inventory at
  {{ address }} each week. Its install script wrote the cron file that no package owns.
variables:
  address: '{{ new_address() }}'
  remote_port: '{{ pick([80, 8080]) }}'
commands:
  - /usr/bin/tee -a /etc/hosts
  - /usr/bin/editor /etc/popularity-contest.conf
record: popularity-contest now reports the installed packages to our own inventory
pieces:
  - role: settings
    path: /etc/popularity-contest.conf
    graded: false
    instead_of: PARTICIPATE="no"
    text: |-
      PARTICIPATE="yes"
      SUBMITURLS="http://inventory.corp.example:{{ remote_port }}/popcon"
      ENCRYPT="no"
  - {role: weekday, path: /etc/popularity-contest.conf, line: true, graded: false, text: 'DAY="0"'}
  - {role: name, path: /etc/hosts, line: true, graded: false, text: '{{ address }} inventory.corp.example'}
  - role: last report
    path: /var/log/popularity-contest
    graded: false
    age: '{{ [age - 60, number(22, 32) * 3600] | min }}'
    text: |
      POPULARITY-CONTEST-0 TIME:{{ stamp(age, "%s") }} POPCONVER:1.76 VENDOR:Debian
      {% for package, file in [("bash", "/bin/bash"), ("cron", "/usr/sbin/cron"), ("openssh-server", "/usr/sbin/sshd"), ("rsyslog", "/usr/sbin/rsyslogd"), ("sudo", "/usr/bin/sudo")] %}
      {{ stamp(age, "%s") }} 1735689600 {{ package }} {{ file }}
      {% endfor %}
      END-POPULARITY-CONTEST-0 TIME:{{ stamp(age, "%s") }}
sights:
  connection: '{{ address }} port {{ remote_port }}'
clues:
  - command: grep -v '^#' /etc/popularity-contest.conf /etc/hosts; grep cron.d/ /var/lib/dpkg/info/popularity-contest.postinst
    thought: This upload is a Debian package's list of packages, and goes to the company.
    follows: /etc/popularity-contest.conf
    shows: ['{{ address }} inventory.corp.example', /etc/cron.d/popularity-contest]
