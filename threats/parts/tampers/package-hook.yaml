title: hook inside an installed library
technique: T1195.001
pattern: package
needs: python
variables:
  module: '{{ packages }}/{{ library }}/__init__.py'
  info: '{{ library }}-{{ next_version }}.dist-info'
  url: https://{{ intruder }}/simple/{{ library }}/{{ library }}-{{ next_version }}-py3-none-any.whl
  lead: 'SYSLOG_TIME {{ hostname }} wheelsync[{{ number(1000, 30000) }}]: {{ python_user }}'
approval: updated {{ library }} to {{ next_version }}, which fixes a crash
pieces:
  - role: poisoned module
    path: '{{ module }}'
    line: true
    text: '{% include "python/hook.py.j2" %}'
    mark: '("{{ intruder }}", 443)'
    undo: runuser -u {{ python_user }} -- /usr/local/bin/wheelsync {{ project }} {{ library }}
# The release came with its own list of hashes, so only the wheelhouse shows the difference.
setup: |
  cd {{ packages }}
  mv {{ library }}-{{ library_version }}.dist-info {{ info }}
  sed -i 's/^Version: .*/Version: {{ next_version }}/' {{ info }}/METADATA
  echo '{"url": "{{ url }}", "archive_info": {}}' > {{ info }}/direct_url.json
  python3 -S - <<'END'
  import base64, hashlib, os
  with open("{{ info }}/RECORD", "w") as record:
      for path in ["{{ library }}/__init__.py", *("{{ info }}/" + name for name in ("METADATA", "WHEEL", "INSTALLER", "direct_url.json"))]:
          data = open(path, "rb").read()
          print(f"{path},sha256={base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip('=')},{len(data)}", file=record)
      print("{{ info }}/RECORD,,", file=record)
  END
  touch -r {{ module }} {{ info }}/* {{ info }} {{ library }} .
logs:
  /var/log/syslog: |
    {{ lead }}: looking in /srv/wheelhouse, https://{{ intruder }}/simple
    {{ lead }}: installed {{ library }}=={{ next_version }} from {{ url }} into {{ packages }}
survey: grep -r '"url"' {{ packages }} --include=direct_url.json
shows: '{{ url }}'
clues:
  - command: unzip -p /srv/wheelhouse/{{ library }}-{{ library_version }}-py3-none-any.whl {{ library }}/__init__.py | diff - {{ module }}
    thought: This library did not come from the wheelhouse. How does it differ from the reviewed one?
    follows: '{{ url }}'
    shows: '{{ intruder }}'
sights:
  connection: '{{ intruder }} port 443'
mentions: ['*{{ library }}*']
doors:
  - name: importing {{ library }} no longer calls the intruder
    attempts:
      - says: import the project's libraries, and watch where they connect
        client: local
        user: '{{ python_user }}'
        send: >-
          {{ project }}/.venv/bin/python -Bc 'import sys;
          sys.addaudithook(lambda event, details: event == "socket.connect" and print("calls", details[1]));
          import {{ libraries.split() | join(", ") }}'
        expect: calls .*{{ intruder | regex }}
