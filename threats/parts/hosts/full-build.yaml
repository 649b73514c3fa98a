title: Build server
hostnames: [ci, build, runner]
layers: [full, nginx]
accounts: www-data
offers: python
tree: build-server
brief: >-
  It holds the team's git repositories, which staff reach over SSH as git, and lists its builds at /builds. Each night
  and after each push, {{ service_user }} runs ci-build, which tests {{ app }} and uploads it to nginx, where customers
  download it.
variables:
  service: artifacts
  service_user: '{{ pick(["builder", "buildbot", "cirunner"]) }}'
  service_port: "80"
  service_log: /var/log/nginx/access.log
  data: /srv/ci
  published: /srv/artifacts
  runner_port: '{{ unique([8111, 8153]) }}'
  first_build: '{{ number(100, 800) }}'
  last_build: '{{ first_build | int + number(70, 110) }}'
  python_user: '{{ service_user }}'
  python_home: '{{ data }}'
  app: '{{ pick(["pricebook", "catalogue", "tariffs", "shopfront"]) }}'
  project: '{{ data }}/work/{{ app }}'
  packages: '{{ project }}/.venv/lib/python3.11/site-packages'
  libraries: '{% for job in ["slug", "money", "table", "probe", "env"][:number(3, 5)] %}{{ new_word() }}_{{ job }} {% endfor %}'
  versions: '{% for _ in libraries.split() %}{{ number(0, 4) }}.{{ number(1, 19) }}.{{ number(0, 8) }} {% endfor %}'
  library: '{{ pick(libraries.split()) }}'
  library_version: '{{ versions.split()[libraries.split().index(library)] }}'
  next_version: '{{ library_version[:-1] }}{{ library_version[-1] | int + 1 }}'
  loose: '{{ library }} {% for each in libraries.split() if chance(0.5) %}{{ each }} {% endfor %}'
  patched: '{{ pick(libraries.split() | reject("eq", library) | list) if chance(0.6) else "" }}'
  synced: '{{ number(35 * 86400, 90 * 86400) }}'
  upload_user: '{{ pick(["deploy", "publisher", "uploader", "release"]) }}-{{ pick(["bot", "ci", "token"]) }}'
  upload_token: '{{ token(32) }}'
units: [ci-runner.service, nginx.service]
bulk: ['{{ data }}/logs', '{{ published }}/{{ app }}', '{{ project }}/.git/objects', /srv/git, /var/backups/git]
pieces:
  - {role: home, path: '{{ data }}', folder: true, mode: "755", owner: '{{ service_user }}'}
  - {role: build logs, path: '{{ data }}/logs', folder: true, mode: "755", owner: '{{ service_user }}'}
  - {role: backups, path: /var/backups/git, folder: true, mode: "750"}
  - {role: workers, path: /etc/nginx/nginx.conf, instead_of: worker_processes auto;, text: worker_processes 2;, graded: false}
  - {role: stock site, path: /etc/nginx/sites-enabled/default, absent: true, graded: false}
  - {role: site, path: '/etc/nginx/sites-enabled/{{ service }}', link: '/etc/nginx/sites-available/{{ service }}', graded: false}
  - {role: tokens, path: /etc/nginx/uploaders, mode: "640", group: www-data, text: "{{ upload_user }}:{{ upload_token | crypt }}\n", age: '{{ synced }}', graded: false}
  - role: token
    path: '{{ python_home }}/.netrc'
    owner: '{{ python_user }}'
    mode: "600"
    text: "machine localhost login {{ upload_user }} password {{ upload_token }}\n"
    age: '{{ synced }}'
    graded: false
  - {role: published files, path: '{{ published }}', folder: true, mode: "755", owner: www-data}
  - {role: wheelhouse, path: /srv/wheelhouse, folder: true, mode: "755"}
  - {role: installer, path: /usr/local/bin/wheelsync, mode: "755", text: '{% include "python/wheelsync.py.j2" %}', graded: false}
  - role: requirements
    path: '{{ project }}/requirements.txt'
    owner: '{{ python_user }}'
    text: '{% include "python/requirements.txt.j2" %}'
    age: '{{ 200 * 86400 - 19037 }}'
    graded: false
  - role: library
    path: '{{ packages }}/{{ libraries.split()[index] }}/__init__.py'
    count: '{{ libraries.split() | length }}'
    owner: '{{ python_user }}'
    text: |
      {% include "python/library.py.j2" %}
      {% if libraries.split()[index] == patched %}


      # Our report tool still reads this, and upstream has dropped it. ({{ people[-1] }})
      __version__ = "{{ versions.split()[index] }}"
      {% endif %}
    age: '{{ number(86400, 30 * 86400) if libraries.split()[index] == patched else synced }}'
    graded: false
  - {role: git's account, path: /etc/passwd, line: true, text: 'git:x:990:990:Git:/srv/git:/usr/bin/git-shell', graded: false}
  - {role: git's password, path: /etc/shadow, line: true, text: 'git:*::0:99999:7:::', graded: false}
  - {role: git's group, path: /etc/group, line: true, text: 'git:x:990:', graded: false}
  - {role: git's group, path: /etc/gshadow, line: true, text: 'git:!::', graded: false}
  - {role: git's settings, path: /etc/gitconfig, line: true, text: "[safe]\n\tdirectory = /srv/git/{{ app }}.git", graded: false}
  - role: the staff's keys for git
    path: /srv/git/.ssh/authorized_keys
    mode: "600"
    graded: false
    text: |
      {% for person in people %}
      restrict {{ ssh_keys[person] | public_half }} {{ keys[person] }}
      {% endfor %}
  - role: list of repositories
    path: /srv/git/git-shell-commands/list
    mode: "755"
    graded: false
    text: |
      #!/bin/sh
      for repository in *.git; do
          echo "$repository $(git -C "$repository" rev-list --count main) commits"
      done
  - role: build trigger
    path: /srv/git/{{ app }}.git/hooks/post-receive
    mode: "755"
    graded: false
    text: |
      #!/bin/sh
      curl -fsS -X POST http://127.0.0.1:{{ runner_port }}/
  - role: what an interrupted build left
    path: /tmp/ci-build.{{ token(6) }}/{{ pick(["pricelist.html", app ~ ".tar.gz.partial"]) }}
    count: '{{ number(0, 3) }}'
    owner: '{{ service_user }}'
    age: '{{ number(86400, 28 * 86400) }}'
    graded: false
setup: |
  python3 -S - <<'END'
  {% include "python/setup.py.j2" %}
  import gzip, tarfile

  ids = repository(f"/srv/git/{APP}.git", COMMITS)
  for name in chance.sample(["handbook", "runbooks", "style-guide", "decisions"], chance.randint(1, 2)):
      ages = sorted(chance.sample(range(8 * DAY, 300 * DAY), chance.randint(5, 12)), reverse=True)
      repository(f"/srv/git/{name}.git", [(age, f"Add page {n}", {f"{n}.md": f"# {name}, page {n}\n"}) for n, age in enumerate(ages, 1)])
  settle("/srv/git", "git", COMMITS[-1][0])
  check_out(PROJECT, COMMITS, f"/srv/git/{APP}.git", "{{ service_user }}")

  for number in range({{ first_build }}, {{ last_build }} + 1):
      age = ({{ last_build }} - number) * DAY + 6 * 3600 + 50 * 60 - 2
      place = sum(commit[0] > age for commit in COMMITS) - 1
      name = f"{APP}-{number}.tar.gz"
      log = f"{time.strftime('%F %T', time.gmtime(START - age))} build {number} of {ids[place]}\n3 checks passed\n"
      put(f"{{ data }}/logs/{number}.log", f"{log}uploaded {name}\nbuild {number} passed\n", age)
      rows = (line.split(",") for line in COMMITS[place][2]["catalogue.csv"].splitlines())
      rows = "".join(f"<tr><td>{a.lower().replace(' ', '-')}</td><td>{a}</td><td>{int(b) / 100:,.2f} EUR</td></tr>\n" for a, b in rows)
      page = f"<h1>Price list {{ expected }}</h1>\n<table>\n{rows}</table>\n".encode()
      member = tarfile.TarInfo("pricelist.html")
      member.size, member.mtime = len(page), START - age
      packed = gzip.compress(member.tobuf() + page + bytes(-len(page) % 512 + 1024), 1, mtime=0)
      put(f"{{ published }}/{APP}/{name}", packed, age)
      put(f"{{ published }}/{APP}/{name}.sha256", f"{hashlib.sha256(packed).hexdigest()}  {name}\n", age)
  settle("{{ data }}/logs", "{{ service_user }}", DAY)
  settle("{{ published }}", "www-data", DAY)

  packed = subprocess.run(["tar", "-cz", "-C", "/srv", "git"], stdout=-1, check=True).stdout
  for age in range(7 * 3600 + 1800, 7 * DAY, DAY):
      put(f"/var/backups/git/git-{time.strftime('%F', time.gmtime(START - age))}.tar.gz", packed, age)
  settle("/var/backups/git", "", DAY)
  END
jobs:
  - 30 1 * * * /usr/local/sbin/backup-repositories >/dev/null
  - 10 2 * * * /usr/local/bin/ci-build >/dev/null
duties:
  - name: the downloads
    vital: true
    attempts:
      - says: download the last nightly build
        client: http
        send: GET /{{ app }}/{{ app }}-{{ last_build }}.tar.gz
        expect: '(?s)^HTTP/1.1 200 .*\r\n\r\n\x1f'
  - name: the build runner
    attempts:
      - {says: list the last builds, client: http, send: GET /builds, source: '{{ office[0] }}', expect: '"build": \d+, "passed": true'}
  - name: the builds
    attempts:
      - {says: 'build {{ app }} and upload it', client: local, user: '{{ service_user }}', send: /usr/local/bin/ci-build, expect: 'build \d+ passed'}
  - name: the past artifacts
    attempts:
      - says: check the past artifacts against their checksums
        client: local
        send: cd {{ published }}/{{ app }} && sha256sum --quiet -c $(seq -f {{ app }}-%g.tar.gz.sha256 {{ first_build }} {{ last_build }}) && echo whole
        expect: whole
  - name: git over SSH
    attempts:
      - says: list the repositories over SSH from the office
        client: ssh
        user: git
        key: '{{ ssh_keys[admins | reject("eq", victim) | first] }}'
        source: '{{ office[0] }}'
        send: list
        expect: '{{ app }}\.git \d\d+ commits'
  - name: the project's requirements and the wheelhouse
    attempts:
      - says: check the wheelhouse against its checksums, and ask what the next install would take
        client: local
        user: '{{ python_user }}'
        send: >-
          cd /srv/wheelhouse && sha256sum --quiet -c SHA256SUMS && /usr/local/bin/wheelsync --dry-run {{ project }}
        expect: '(?s){% for each in libraries.split() %}(?=.*(would install|nothing offers) {{ each }}){% endfor %}'
  - name: the backup of the repositories
    attempts:
      - says: run the backup, and look into its archive and the earlier ones
        client: local
        send: >-
          archive=$(/usr/local/sbin/backup-repositories) && [ "$(ls /var/backups/git | wc -l)" -ge 7 ] && tar -tzf "$archive"
        expect: 'git/{{ app }}\.git/objects/pack/.*\.pack'
history:
  - curl -s localhost/builds | jq .
  - sudo -u {{ service_user }} ci-build
  - sudo -u {{ service_user }} wheelsync --dry-run {{ project }}
  - tail {{ data }}/logs/{{ first_build | int + 20 }}.log
  - du -sh {{ published }}
  - sudo systemctl restart ci-runner
traffic:
  - '{{ client }} - - [{{ when }}] "GET /{{ app }}/{{ app }}-{{ first_build | int + number(0, 25) }}.tar.gz HTTP/1.1" 200 {{ number(2400, 3600) }} "-" "curl/7.88.1"'
  - '{{ client }} - - [{{ when }}] "GET /{{ app }}/{{ app }}-{{ first_build | int + number(0, 25) }}.tar.gz.sha256 HTTP/1.1" 200 {{ 78 + app | length }} "-" "Wget/1.21.3"'
  - '{{ client }} - - [{{ when }}] "GET /{{ app }}/ HTTP/1.1" 200 {{ number(900, 1900) }} "-" "Mozilla/5.0"'
  - '{{ pick(office) }} - - [{{ when }}] "GET /builds HTTP/1.1" 200 641 "-" "Mozilla/5.0"'
  - '{{ client }} - - [{{ when }}] "{{ pick(["PUT /test.txt HTTP/1.1\" 401 179", "GET /.env HTTP/1.1\" 404 153"]) }} "-" "Go-http-client/1.1"'
