title: the security team's scanner
cause: >-
  The security team's scanner at {{ address }} probes the service each week. It has been listed in
  /etc/security/scanners for months, and the service's log shows that every probe was refused.
variables:
  address: '{{ new_address() }}'
  sample: '{{ visit(address) }}'
  agent: '{{ pick(["Nuclei", "OpenVAS-VT", "Nikto/2.5.0"]) }}'
record: the security team's weekly scan of {{ service }} comes from {{ address }}
weekly: true
logs:
  '{{ service_log }}': |
    {% for probe in ["/.env", "/.git/config", "/cgi-bin/%s.cgi?cmd=id" % word, "/admin/upload.php", "/backup.sql"] %}
    {% if " HTTP/1." in sample %}
    {{ address }} - - [ACCESS_TIME] "{{ "POST" if "upload" in probe else "GET" }} {{ probe }} HTTP/1.1" 404 {{ '153 "-" "Mozilla/5.0 (%s)"' % agent if sample.endswith('"') else 124 }}
    {% else %}
    {{ visit(address) }}
    {% endif %}
    {% endfor %}
pieces:
  - role: list of scanners
    path: /etc/security/scanners
    graded: false
    age: '{{ number(60, 300) * 86400 + number(0, 9000) }}'
    text: |
      # The security team scans from here. Do not block it.
      {{ address }}
sights:
  request: '{{ address }}'
clues:
  - command: grep -rsi -A1 'scans from' /etc/security; zgrep -hFf /etc/security/scanners {{ service_log }}* | tail -n 5
    thought: Are the noisy requests the company's own scan, and did any of them work?
    shows: '{{ address }}'
