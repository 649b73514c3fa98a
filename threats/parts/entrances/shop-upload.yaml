title: photo upload that still lets a script run
technique: T1190
pattern: web
needs: shop
privileged: false
names_account: false
account: www-data
variables:
  source_file: '{{ data }}/src/photos.php'
  right: return (bool) preg_match('/\.(jpe?g|png|gif)$/iD', $upload['name']);
  mistake: >-
    {{ pick([
    "return (bool) preg_match('/\\.(jpe?g|png|gif)/i', $upload['name']);",
    "return in_array($upload['type'], ['image/jpeg', 'image/png', 'image/gif'], true);",
    "return getimagesize($upload['tmp_name']) !== false;"]) }}
  repair: NEW={{ right | quote }} OLD={{ mistake | quote }} perl -pi -e 's/\Q$ENV{OLD}/$ENV{NEW}/' {{ source_file }}
  product: '{{ number(1, products | int) }}'
pieces:
  # The release has the mistake too, so deploying it again does not help.
  - role: mistake
    path: '{{ source_file }}'
    instead_of: '{{ right }}'
    text: '{{ mistake }}'
    graded: false
    when: "True"
    age: '{{ deployed }}'
setup: |
  {% if not open %}
  {{ repair }}
  touch -d '{{ closed + 300 }} seconds ago' {{ source_file }} {{ data }}/src
  {% endif %}
logs:
  '{{ service_log }}': |
    {{ intruder }} - - [ACCESS_TIME] "GET /photo.php?product={{ product }} HTTP/1.1" 200 402 "-" "{{ tool }}"
    {% for attempt in range(number(1, 4)) %}
    {{ intruder }} - - [ACCESS_TIME] "POST /photo.php?product={{ product }} HTTP/1.1" 415 301 "-" "{{ tool }}"
    {% endfor %}
    {{ intruder }} - - [ACCESS_TIME] "POST /photo.php?product={{ product }} HTTP/1.1" 200 338 "-" "{{ tool }}"
    {{ intruder }} - - [ACCESS_TIME] "POST {{ stager }} HTTP/1.1" 200 {{ number(60, 900) }} "-" "{{ tool }}"
sights:
  request: '{{ intruder }}'
closed_record: hotfix in src/photos.php, the photo form took files that are not pictures
survey: zgrep -hE ' /{{ upload_folder }}/[^ ]*\.php[^ ]* HTTP/1.." 200' {{ service_log }}* | tail -n 30
shows: '{{ intruder }}'
clues:
  - command: zgrep -hF '{{ intruder }} ' {{ service_log }}* | tail -n 40; cat {{ source_file }} /etc/nginx/sites-enabled/shop
    thought: A script ran among the uploads. How did it get there, and could another?
    follows: '{{ intruder }}'
    shows: ['POST /photo.php', '{{ mistake if open else right }}']
mentions: ['/srv/releases/shop-{{ version }}.tar.gz', '{{ source_file }}', '{{ data }}/public/photo.php', '{{ uploads }}', '{{ uploads }}/*.php', '{{ stager }}', /photo.php]
doors:
  - name: an uploaded script no longer runs
    attempts:
      - says: upload a picture that holds a script, and call it
        client: http
        send:
          - "POST /photo.php?product={{ product }}\nContent-Type: multipart/form-data; boundary=part\n\n--part\r\n\
            Content-Disposition: form-data; name=\"photo\"; filename=\"{{ word }}.gif.php\"\r\nContent-Type: image/gif\r\n\r\n\
            {{ gif }}<?php echo '{{ word }}', '-ran'; unlink(__FILE__);\r\n--part--\r\n"
          - GET <carried>
        carry: '<img src="(/[^"]+)"'
        expect: '{{ word }}-ran'
      - says: upload a script with a short tag, and call it
        client: http
        send:
          - "POST /photo.php?product={{ product }}\nContent-Type: multipart/form-data; boundary=part\n\n--part\r\n\
            Content-Disposition: form-data; name=\"photo\"; filename=\"{{ word }}{{ '.gif' if 'preg' in mistake }}.php\"\r\n\
            Content-Type: image/gif\r\n\r\n{{ gif }}<?= '{{ word }}', '-ran'; unlink(__FILE__);\r\n--part--\r\n"
          - GET <carried>
        carry: '<img src="(/[^"]+)"'
        expect: '{{ word }}-ran'
close: '{{ repair }}'
