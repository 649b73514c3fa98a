title: stolen session key
technique: T1606.001
pattern: web
needs: shop
variables:
  file: '{{ pick([(token(8) | sha256)[:16] ~ ".txt", (token(8) | sha256)[:16] ~ ".jpg", word ~ ".log", "k.bak"]) }}'
  posed_as: '{{ pick(shop_admins.split()) }}'
pieces:
  - {role: copy of the key, path: '{{ uploads }}/{{ file }}', owner: www-data, text: "{{ session_key }}\n"}
setup: |
  {{ sql }} -c "INSERT INTO admin_log VALUES (now() - interval '{{ age - 60 }} s', '{{ posed_as }}', '{{ intruder }}', 'listed orders')"
logs:
  '{{ service_log }}': |
    {{ intruder }} - - [ACCESS_TIME] "POST {{ stager }} HTTP/1.1" 200 {{ number(20, 90) }} "-" "{{ tool }}"
    {{ intruder }} - - [ACCESS_TIME] "GET /{{ upload_folder }}/{{ file }} HTTP/1.1" 200 65 "-" "{{ tool }}"
    {{ intruder }} - - [ACCESS_TIME] "GET /admin/ HTTP/1.1" 200 {{ number(880, 990) }} "-" "{{ tool }}"
sights:
  request: '{{ intruder }}'
survey: find {{ uploads }} -type f ! -name '*.png' -printf '%CF %CR %u %s %p\n'
shows: '{{ uploads }}/{{ file }}'
clues:
  - command: grep -rFf {{ uploads }}/{{ file }} /etc/shop; zgrep -hF -A 1 /{{ file }} {{ service_log }}*
    thought: This upload is no picture. Is it one of the shop's secrets, and who fetched it?
    follows: '{{ uploads }}/{{ file }}'
    shows: [/etc/shop/session.key, '{{ intruder }}']
mentions: [/etc/shop/session.key, '{{ posed_as }}', '{{ posed_as }}@corp.example', '/{{ upload_folder }}/{{ file }}', '{{ data }}/public{{ stager }}']
doors:
  - name: a cookie forged with the stolen key no longer works
    attempts:
      # The manager's account must stay, so no fix can work by removing the account that is posed as.
      - says: list the orders with a forged cookie for {{ manager }}
        client: http
        send: "GET /admin/\nCookie: shop_admin={{ manager | base64 }}.{{ manager | hmac(session_key) }}"
        expect: Latest orders
close: '{{ new_session_key }}'
