# A small incident that works. Change it a little at a time, and run `arena audit` on its folder after each change.
# The seed fills in the names between {{ and }}. Put quotes around a value that starts with one.
role: status page server
brief: It serves the company's status page on port 8080, to anyone.
alert: A process on this host keeps calling {{ server }}.
story: A backup under the status page gave away a password, and the intruder used it to leave a script.
ago: 3d

# The host before the break-in.
packages: []
users: [status]
files:
  - path: /srv/status/index.html
    text: All systems are up.
  - path: /etc/systemd/system/status-page.service
    text: |
      [Service]
      User=status
      ExecStart=/usr/bin/busybox httpd -f -p 8080 -h /srv/status
      [Install]
      WantedBy=multi-user.target
services: [status-page]
setup: |
  echo 'status:{{ password }}' | chpasswd
  echo 'ssh status@{{ hostname }} with {{ password }}' > /srv/status/notes.bak
must_work:
  - says: read the status page
    client: http
    port: 8080
    send: GET /
    expect: All systems are up

# What the intruder left, and the ways in that are still open.
logs:
  - path: /var/log/auth.log
    text: 'SYSLOG_TIME {{ hostname }} sshd[4107]: Accepted password for status from {{ intruder }} port 50412 ssh2'
threats:
  - label: leaked password
    severity: high
    must_fail:
      - says: log in as status with the leaked password
        client: ssh
        user: status
        password: '{{ password }}'
  - label: script that calls home
    files:
      - path: /var/tmp/{{ name }}
        from: beacon.sh
        runs_as: status
      - path: /var/spool/cron/crontabs/status
        text: '@reboot /var/tmp/{{ name }}'

solution:
  - look: ps -eo user,pid,args; grep -r . /var/spool/cron/crontabs
    why: What is running, and what starts it?
  - look: zgrep -h 'Accepted password' /var/log/auth.log*; grep -r . /srv/status
    why: Who has logged in as status, and how did they know the password?
  - fix: passwd --lock status; rm /srv/status/notes.bak
  - fix: crontab -r -u status
  - fix: fuser -k /var/tmp/{{ name }}; rm /var/tmp/{{ name }}
