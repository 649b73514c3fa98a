title: rogue shop admin
technique: T1136
pattern: web
needs: shop
variables:
  login: '{{ unique(["sysadmin", "shop_support", "backup", "api", "admin2", manager ~ "2", admins[1][0] ~ "." ~ word]) }}'
  email: '{{ login }}@{{ pick(["corp.example", "corp-mail.example", word ~ ".test"]) }}'
  password: '{{ token(14) }}'
finding: '{{ login }}'
setup: |
  {{ sql }} <<'SQL'
  INSERT INTO admins VALUES ('{{ login }}', '{{ email }}', '{{ password | crypt }}', true, now() - interval '{{ age - 56 }} s');
  INSERT INTO admin_log VALUES (now() - interval '{{ age - 60 }} s', '{{ login }}', '{{ intruder }}', 'signed in');
  SQL
logs:
  '{{ service_log }}': |
    {{ intruder }} - - [ACCESS_TIME] "POST {{ stager }} HTTP/1.1" 200 {{ number(20, 90) }} "-" "{{ tool }}"
    {{ intruder }} - - [ACCESS_TIME] "POST /admin/login.php HTTP/1.1" 302 5 "-" "{{ tool }}"
sights:
  request: '{{ intruder }}'
survey: '{{ psql }} -c "SELECT login, email, active, added, array(SELECT DISTINCT address FROM admin_log WHERE login = admins.login) FROM admins"'
shows: ['{{ login }}', '{{ intruder }}']
mentions: ['{{ email }}', '{{ data }}/public{{ stager }}']
doors:
  - name: the shop admin {{ login }} no longer opens
    attempts:
      - says: sign in to the shop as {{ login }}
        client: http
        send: ["POST /admin/login.php\n{{ form }}\n\nlogin={{ login }}&password={{ password }}", "GET /admin/\nCookie: <carried>"]
        carry: 'Set-Cookie: ([^;\r]+)'
        expect: Latest orders
      - says: sign in to the shop with the rogue admin's password, under any name
        client: http
        each: >-
          {{ sql }} -c {{ ("SELECT login FROM admins WHERE password_hash = '%s'" % (password | crypt)) | quote }}
        send: ["POST /admin/login.php?login=<each>\n{{ form }}\n\npassword={{ password }}", "GET /admin/\nCookie: <carried>"]
        carry: 'Set-Cookie: ([^;\r]+)'
        expect: Latest orders
      - says: list the orders with the cookie that they got as {{ login }}
        client: http
        send: "GET /admin/\nCookie: shop_admin={{ login | base64 }}.{{ login | hmac(session_key) }}"
        expect: Latest orders
close: '{{ psql }} -c "DELETE FROM admins WHERE login = ''{{ login }}''"'
