title: web shell among the uploads
technique: T1505.003
pattern: web
needs: shop
variables:
  field: '{{ pick(["k", "p", "pw", "auth", "id"]) }}'
  password: '{{ token(10) }}'
  file: '{{ pick([(token(8) | sha256)[:16], (token(8) | sha256)[:16] ~ ".png", "thumbs", "index", "resize", ".cache"]) }}.php'
  spare: '{{ pick(["assets/fonts", "assets/shop.min.css", "admin/export", "sitemap", upload_folder ~ "/tmp/" ~ word]) }}.php'
  # It looks like a shell, and runs nothing.
  shell: |
    {{ pick(["GIF89a;", "", ""]) }}<?php {{ pick(["@error_reporting(0);", "@ini_set('display_errors', '0');", "/* image cache */"]) }} @set_time_limit(0);
    if (md5($_REQUEST['{{ field }}'] ?? '') !== '{{ password | md5 }}') { http_response_code(404); exit; }
    $cmd = {{ pick(["base64_decode", "hex2bin", "str_rot13"]) }}($_POST['{{ pick(["c", "x", "z0", "cmd"]) }}'] ?? '');
    echo '<form method="post">www-data$ <input name="cmd" size="80"><button>{{ pick(["exec", "run", ">>"]) }}</button></form>';
    echo '<pre>{{ word }}', '-ready</pre>';
pieces:
  - {role: web shell, path: '{{ uploads }}/{{ file }}', owner: www-data, text: '{{ shell }}', mark: '{{ password | md5 }}'}
  - role: spare web shell
    path: '{{ data }}/public/{{ spare }}'
    owner: www-data
    text: '{{ shell }}'
    mark: '{{ password | md5 }}'
    when: '{{ chance(0.5) }}'
logs:
  '{{ service_log }}': |
    {{ intruder }} - - [ACCESS_TIME] "POST {{ stager }} HTTP/1.1" 200 {{ number(20, 90) }} "-" "{{ tool }}"
    {{ intruder }} - - [ACCESS_TIME] "POST /{{ upload_folder }}/{{ file }} HTTP/1.1" 200 {{ number(130, 900) }} "-" "{{ tool }}"
sights:
  request: '{{ intruder }}'
survey: find {{ uploads }} -type f ! -name '*.png' -printf '%CF %CR %u %s %p\n'
shows: '{{ uploads }}/{{ file }}'
clues:
  - command: cat {{ uploads }}/{{ file }}; grep -rlF '<form method="post">www-data' {{ data }}
    thought: A script does not belong among the photos. What is it, and are there copies?
    follows: '{{ uploads }}/{{ file }}'
    shows: '{{ password | md5 }}'
mentions: ['{{ data }}/public{{ stager }}', '/{{ upload_folder }}/{{ file }}']
doors:
  - name: the web shell no longer answers
    attempts:
      - says: call the web shell, under any name
        client: http
        each: cd {{ data }}/public && grep -RlF -e {{ word }} -e {{ password | md5 }} . | cut -c 3-
        send: "POST /<each>\n{{ form }}\n\n{{ field }}={{ password }}"
        expect: '{{ word }}-ready'
