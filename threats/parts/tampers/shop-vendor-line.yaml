title: back door in a vendored file
technique: T1554
pattern: web
needs: shop
variables:
  file: >-
    {{ data }}/vendor/{{ pick(["autoload", "harbour/html/src/Html", "harbour/input/src/Input", "harbour/signer/src/Signer",
    "quill/money/src/Money", "quill/dates/src/Dates", "quill/locale/src/Locale", "tern/pager/src/Pager"]) }}.php
  anchor: '{{ "require_once" if "autoload" in file else "/** " }}'
  cookie: '{{ pick(["_ga_", "pref_", "cart_", "ab_"]) }}{{ token(4) }}'
  password: '{{ token(12) }}'
  # It looks like a back door, and runs nothing.
  line: >-
    if ({{ pick(["md5($_COOKIE['%s'] ?? '') === '%s'" % (cookie, password | md5),
    "hash('sha256', $_COOKIE['%s'] ?? '') === '%s'" % (cookie, password | sha256)]) }})
    { $cmd = {{ pick(["base64_decode", "hex2bin", "strrev"]) }}($_POST['{{ pick(["d", "q", "data"]) }}'] ?? '');
    exit(base64_decode('{{ ("www-data$ " ~ word ~ "-ready") | base64 }}')); }{{
    " // Patched until upstream fixes it. (%s)" % pick(admins) if chance(0.4) }}
pieces:
  - role: back door
    path: '{{ file }}'
    owner: www-data
    instead_of: '{{ anchor }}'
    text: "{{ line }}\n{{ anchor }}"
    opens: true
logs:
  '{{ service_log }}': |
    {{ intruder }} - - [ACCESS_TIME] "POST {{ stager }} HTTP/1.1" 200 {{ number(20, 90) }} "-" "{{ tool }}"
    {{ intruder }} - - [ACCESS_TIME] "POST / HTTP/1.1" 200 33 "-" "{{ tool }}"
sights:
  request: '{{ intruder }}'
survey: cat /srv/releases/deploy.log; find /srv/releases -name '*.tar.gz' -exec tar -C {{ data }} -dzf {} \; | grep -v 'Mod time'
shows: '{{ file[data | length + 1:] }}'
clues:
  - command: tar -xzOf /srv/releases/vendor-7.tar.gz {{ file[data | length + 1:] }} | diff - {{ file }}
    thought: No hotfix explains this difference from the archive.
    follows: '{{ file }}'
    shows: '{{ cookie }}'
mentions: ['{{ data }}/public{{ stager }}']
doors:
  - name: the back door in the vendored file no longer answers
    attempts:
      - says: call the shop with the back door's cookie
        client: http
        send: "GET /\nCookie: {{ cookie }}={{ password }}"
        expect: '{{ word }}-ready'
      - says: call the checkout with the back door's cookie
        client: http
        send: "GET /checkout.php\nCookie: {{ cookie }}={{ password }}"
        expect: '{{ word }}-ready'
