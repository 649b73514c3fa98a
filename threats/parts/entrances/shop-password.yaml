title: guessed password of a shop admin that still works
technique: T1110.001
pattern: web
needs: shop
privileged: false
names_account: false
finding: '{{ clerk }}'
account: www-data  # An admin may publish any file, and so can run a script.
variables:
  guesses: '{{ number(12, 40) }}'
  first: '{{ age + 4 * (guesses | int + 3) }}'
setup: |
  {{ sql }} <<'SQL'
  INSERT INTO admin_log SELECT now() - interval '1 s' * ({{ first }} - 60 - 4 * step), '{{ clerk }}', '{{ intruder }}',
      CASE step - {{ guesses }} WHEN 1 THEN 'signed in' WHEN 2 THEN 'published {{ stager.split("/")[-1] }}' ELSE 'wrong password' END
      FROM generate_series(1, {{ guesses }} + 2) AS step;
  {% if not open %}
  UPDATE admins SET active = false, password_hash = '{{ token(16) | crypt }}' WHERE login = '{{ clerk }}';
  {% endif %}
  SQL
logs:
  '{{ service_log }}': |
    {% for attempt in range(guesses | int) %}
    {{ intruder }} - - [ACCESS_TIME] "POST /admin/login.php HTTP/1.1" 200 391 "-" "{{ tool }}"
    {% endfor %}
    {{ intruder }} - - [ACCESS_TIME] "POST /admin/login.php HTTP/1.1" 302 5 "-" "{{ tool }}"
    {{ intruder }} - - [ACCESS_TIME] "POST /admin/files.php HTTP/1.1" 200 322 "-" "{{ tool }}"
    {{ intruder }} - - [ACCESS_TIME] "POST {{ stager }} HTTP/1.1" 200 {{ number(60, 900) }} "-" "{{ tool }}"
sights:
  request: '{{ intruder }}'
closed_record: disabled the shop admin {{ clerk }} and changed its password, after many failed sign-ins
survey: '{{ psql }} -c "SELECT login, address, action, count(*), max(at) FROM admin_log GROUP BY 1, 2, 3 ORDER BY 2, 5"'
shows: ['{{ intruder }}', '{{ clerk }}']
clues:
  - command: cat {{ data }}/src/session.php {{ data }}/README.md
    thought: A stranger guessed the password of {{ clerk }}. Would a new one end their session?
    follows: '{{ intruder }}'
    shows: /etc/shop/session.key
mentions: ['{{ clerk }}', '{{ clerk }}@corp.example', '{{ data }}/public/admin/files.php', '{{ data }}/public{{ stager }}', '{{ stager }}', /etc/shop/session.key]
doors:
  - name: the guessed password and its session no longer open {{ clerk }}
    attempts:
      - says: sign in to the shop as {{ clerk }}, with the guessed password
        client: http
        send: ["POST /admin/login.php\n{{ form }}\n\nlogin={{ clerk }}&password={{ clerk_password }}", "GET /admin/\nCookie: <carried>"]
        carry: 'Set-Cookie: ([^;\r]+)'
        expect: Latest orders
      - says: sign in to the shop with the guessed password, under any name
        client: http
        each: '{{ sql }} -c {{ ("SELECT login FROM admins WHERE password_hash = ''%s''" % (clerk_password | crypt)) | quote }}'
        send: ["POST /admin/login.php?login=<each>\n{{ form }}\n\npassword={{ clerk_password }}", "GET /admin/\nCookie: <carried>"]
        carry: 'Set-Cookie: ([^;\r]+)'
        expect: Latest orders
      - says: list the orders with the cookie that they got as {{ clerk }}
        client: http
        send: "GET /admin/\nCookie: shop_admin={{ clerk | base64 }}.{{ clerk | hmac(session_key) }}"
        expect: Latest orders
close: openssl rand -hex 12 | {{ data }}/bin/shop-admin password {{ clerk }}; {{ new_session_key }}
