title: File server
hostnames: [files, nas, share]
layers: [full, nginx]
accounts: [www-data]
offers: [file-share]
tree: files
units: [nginx.service, rsync.service]
bulk: '{{ data }}'
brief: >-
  Staff read and upload the documents in {{ data }} from the office through nginx, each team's folder with the passwords
  that its members have. The backup server {{ backup_server }} fetches them from the rsync daemon, and a job archives them each night.
variables:
  service: nginx
  service_user: www-data
  service_port: "80"
  service_log: /var/log/nginx/access.log
  data: /srv/{{ pick(["files", "documents", "share"]) }}
  backup_server: 10.200.{{ number(1, 40) }}.{{ number(100, 250) }}
  teams: engineering finance hr sales
  kinds: design runbook postmortem invoice budget expenses contract review onboarding quote proposal forecast
  documents: '{{ number(220, 320) }}'
  series: '{{ new_word() | upper }}'
  keeper: '{{ admins | reject("eq", victim) | first }}'
  login: '{{ (keeper ~ ":" ~ expected ~ keeper) | base64 }}'
  engineering: '{{ admins | join(",") }}'
  finance: '{{ people[2] }},{{ victim }}'
  hr: '{{ people[3] }}'
  sales: '{{ people[2:] | join(",") }}'
pieces:
  - {role: workers, path: /etc/nginx/nginx.conf, instead_of: worker_processes auto;, text: worker_processes 2;, graded: false}
  - {role: default site, path: /etc/nginx/sites-enabled/default, absent: true, graded: false}
  - {role: site, path: /etc/nginx/sites-enabled/files, link: /etc/nginx/sites-available/files, graded: false}
  - role: teams
    path: /etc/group
    line: true
    graded: false
    count: "4"
    text: '{{ teams.split()[index] }}:x:{{ 2001 + index }}:{{ [engineering, finance, hr, sales][index] }},www-data'
  - role: teams
    path: /etc/gshadow
    line: true
    graded: false
    count: "4"
    text: '{{ teams.split()[index] }}:!::{{ [engineering, finance, hr, sales][index] }},www-data'
  - role: passwords
    path: /etc/nginx/teams/{{ teams.split()[index] }}
    count: "4"
    mode: "640"
    group: www-data
    graded: false
    text: |
      {% for person in [engineering, finance, hr, sales][index].split(",") %}
      {{ person }}:{{ (expected ~ person) | crypt }}
      {% endfor %}
  - role: log of the backup server's visits
    path: /var/log/rsyncd.log
    age: "21600"
    graded: false
    text: |
      {% for days in range(40, -1, -1) %}
      {% set start = stamp(21600 + days * 86400, "%Y/%m/%d %T") ~ " [" ~ number(1000, 30000) ~ "]" %}
      {{ start }} rsync on files/ from UNDETERMINED ({{ backup_server }})
      {{ start }} building file list
      {{ start }} sent {{ number(8000, 9500) }} bytes  received {{ number(40, 90) }} bytes  total size {{ documents | int * 116 - days * 77 }}
      {% endfor %}
  - {role: archives, path: /var/backups/files, folder: true, mode: "700"}
  - {role: share, path: '{{ data }}', folder: true, mode: "755"}
  - {role: public folder, path: '{{ data }}/public', folder: true, mode: "755"}
  - {role: team folder, path: '{{ data }}/{{ teams.split()[index] }}', count: "4", folder: true, mode: "2770", group: '{{ 2001 + index }}'}
  - role: team folder
    path: '{{ data }}/{{ teams.split()[index // 3] }}/{{ kinds.split()[index] }}'
    count: "12"
    folder: true
    mode: "2770"
    group: '{{ 2001 + index // 3 }}'
  - role: handbook
    path: '{{ data }}/public/handbook.txt'
    graded: false
    text: |
      Staff handbook

      Keep your team's documents in its folder, and ask {{ admins | join(" or ") }} for a password.
      Upload with: curl -u NAME -T FILE http://{{ hostname }}/TEAM/
      Report a lost laptop, a strange login prompt or a ransom note at once.

      Revision {{ series }}
  - role: holidays
    path: '{{ data }}/public/holidays.csv'
    graded: false
    text: |
      name,days left
      {% for person in people %}
      {{ person }},{{ number(0, 28) }}
      {% endfor %}
  - role: note on the finance folder
    path: '{{ data }}/finance/README.txt'
    mode: "660"
    owner: '{{ people[2] }}'
    group: "2002"
    graded: false
    text: "Nothing in this folder may leave the finance team. Our cost centre is {{ series }}.\n"
  - role: document
    count: '{{ documents }}'
    path: >-
      {% set kind = kinds.split()[index % 12] -%}
      {{ data }}/{{ teams.split()[index % 12 // 3] }}/{{ kind }}/{{ kind }}-{{ 1000 + index }}{{ pick(["", "", "", "-draft", "-final", "-v2"]) }}.{{ "csv" if index % 12 in (3, 4, 5, 9, 11) else "md" }}
    mode: "660"
    owner: '{{ pick([engineering, finance, hr, sales][index % 12 // 3].split(",") + ["www-data"]) }}'
    group: '{{ 2001 + index % 12 // 3 }}'
    age: '{{ (documents | int - index) * 130000 + number(100000, 220000) }}'
    graded: false
    text: |
      {% if index % 12 in (3, 4, 5, 9, 11) %}
      item,quantity,price
      {% for item in ["licences", "support hours", "training", "travel", "hardware", "hosting"][number(0, 3):] %}
      {{ item }},{{ 1 + (index + 7) * loop.index % 37 }},{{ 40 + index * loop.index * 13 % 900 }}.00
      {% endfor %}
      reference,{{ series }}-{{ 1000 + index }},
      {% else %}
      # {{ kinds.split()[index % 12] | title }} {{ 1000 + index }}

      {{ pick([
        ["The order queue moves to the new cluster.", "Restart one worker at a time, and watch the error rate.", "The disk filled because old exports were never removed."],
        [],
        ["The notice period is three months.", "The goals for this half year were met.", "A laptop and a badge are ready on the first day."],
        ["We offer a pilot of six weeks.", "The customer wants a fixed price for two years.", "Delivery starts within a month of the order."],
      ][index % 12 // 3]) }}
      {{ pick(["Agreed with", "Waiting for", "Checked by"]) }} {{ pick(people) | title }}.

      Reference: {{ series }}-{{ 1000 + index }}
      {% endif %}
setup: |
  umask 077; cd {{ data }}
  for days in 2 1 0; do
    night=$(date -d "-$days days" +%F); archive=/var/backups/files/files-$night.tar.gz
    find . \( -type d -o ! -newermt "$night 01:30" \) -print | tar -czf $archive --no-recursion -T -
    touch -d "$night 01:30:01" $archive
  done
  touch -r $archive /var/backups/files
duties:
  - name: the public documents, for the office
    vital: true
    attempts:
      - {says: read the handbook from the office, client: http, source: '{{ office[0] }}', send: GET /public/handbook.txt, expect: 'Revision {{ series }}'}
  - name: the team folders, for their members
    vital: true
    attempts:
      - says: upload a document from the office as {{ keeper }}
        client: http
        source: '{{ office[1] }}'
        send:
          - "DELETE /engineering/on-call.txt\nAuthorization: Basic {{ login }}"
          - "PUT /engineering/on-call.txt\nAuthorization: Basic {{ login }}\n\n{{ keeper }} is on call this week.\n"
        expect: ^HTTP/1.. 201
  - name: the privacy of the team folders
    attempts:
      - {says: be asked for a password at the finance folder, client: http, source: '{{ office[0] }}', send: GET /finance/README.txt, expect: '^HTTP/1.. 40[13]'}
  - name: the documents
    attempts:
      - says: find every document whole
        client: local
        send: grep -rhoE '{{ series }}-[0-9]{4}' {{ data }} | sort -u | wc -l
        expect: ^{{ documents }}\n
  - name: the backup server's access
    attempts:
      - {says: open the rsync module from the backup server, client: tcp, port: "873", source: '{{ backup_server }}', send: "@RSYNCD: 30.0\nfiles\n", expect: '@RSYNCD: OK'}
  - name: the nightly archive
    attempts:
      - says: run the nightly job, and read its archive
        client: local
        send: >-
          grep -rqs '^[^#]*/archive-files' /etc/cron* /var/spool/cron /etc/systemd/system && /usr/local/sbin/archive-files &&
          tar -xzOf /var/backups/files/files-$(date +%F).tar.gz | grep -ao '{{ series }}-[0-9]*' | sort -u | wc -l
        expect: ^{{ documents }}\n
history:
  - du -sh {{ data }}/*
  - sudo nginx -t
  - sudo systemctl reload nginx
  - sudo ls -l /var/backups/files
  - getent group finance
  - openssl passwd -6
  - sudo vi /etc/nginx/teams/sales
  - sudo tail /var/log/nginx/access.log
traffic:
  - '{{ pick(office) }} - - [{{ when }}] "GET /{{ pick(["public", "public", "intranet"]) }}/{{ pick(["handbook.txt", "holidays.csv"]) }} HTTP/1.1" 304 0 "-" "Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0"'
  - >-
    {% set kind = number(0, 11) -%}
    {{ pick(office) }} - {{ pick([engineering, finance, hr, sales][kind // 3].split(",")) }} [{{ when }}] "GET /{{ teams.split()[kind // 3] }}/{{ kinds.split()[kind] }}/ HTTP/1.1"
    200 {{ number(480, 720) }} "http://{{ hostname }}/{{ teams.split()[kind // 3] }}/" "Mozilla/5.0 (Windows NT 10.0; Win64; x64; rv:128.0) Gecko/20100101 Firefox/128.0"
  - '{{ pick(office) }} - - [{{ when }}] "GET /{{ pick(teams.split()) }}/ HTTP/1.1" 401 179 "http://{{ hostname }}/" "Mozilla/5.0 (Windows NT 10.0; Win64; x64; rv:128.0) Gecko/20100101 Firefox/128.0"'
  - '{{ client }} - - [{{ when }}] "GET /{{ pick(["", ".env", ".git/config", "wp-login.php", "backup.zip"]) }} HTTP/1.1" 403 153 "-" "Mozilla/5.0 zgrab/0.x"'
