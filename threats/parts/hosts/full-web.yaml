title: Web server
hostnames: [web, www, shop, store]
layers: [full, postgres, web]
accounts: [www-data, postgres]
offers: [php, shop]
tree: web
units: [postgresql.service, php8.2-fpm.service, nginx.service]
bulk: '{{ uploads }}'
brief: >
  It runs the company's shop from /srv/shop, on port 80: customers browse, order and upload JPEG, PNG or GIF photos,
  and the shop's admins sign in at /admin/ from anywhere. Its releases are kept in /srv/releases, hotfixes are made in
  place, and a nightly report and dump read its PostgreSQL database.
variables:
  service: nginx
  service_user: www-data
  service_port: "80"
  service_log: /var/log/nginx/access.log
  data: /srv/shop
  upload_folder: '{{ pick(["uploads", "media", "photos", "files", "userfiles"]) }}'
  uploads: '{{ data }}/public/{{ upload_folder }}'
  minor: '{{ number(3, 19) }}'
  version: 2.{{ minor }}.0
  db_password: '{{ token(20) }}'
  session_key: '{{ token(32) | sha256 }}'
  photo_salt: '{{ token(12) }}'
  products: '{{ number(40, 90) }}'
  customers: '{{ number(150, 300) }}'
  orders: '{{ number(400, 700) }}'
  photos: '{{ number(220, 380) }}'
  price: '{{ number(12, 89) }}'  # Of the first product, in euros.
  delivery: '{{ pick([5, 6, 7]) }}'
  fixed_locale: '{{ pick(["de_AT", "nl_NL", "nl_BE", "pt_BR", "tr_TR"]) }}'
  dump_minute: '{{ number(5, 55) }}'
  # No part steals the manager's password, so the manager must always be able to sign in.
  manager: '{{ pick(people[2:]) }}'
  manager_home: '{{ homes[manager] }}'
  manager_password: '{{ token(14) }}'
  clerk: '{{ pick(["orders", "warehouse", "support", "marketing"]) }}'
  clerk_password: '{{ pick(["Summer", "Winter", "Welcome", "Shop"]) }}{{ number(2019, 2024) }}'
  shop_admins: '{{ manager }} {{ clerk }} {{ admins[0] }}'
  # The rest is for the parts of the pattern `web`. An intruder works through one uploaded script, and then deletes it.
  stager: /{{ upload_folder }}/{{ (token(8) | sha256)[:16] }}.php
  browser: 'Mozilla/5.0 (Windows NT 10.0; Win64; x64; rv:128.0) Gecko/20100101 Firefox/128.0'
  tool: '{{ pick(["python-requests/2.31.0", "Go-http-client/1.1", "curl/8.5.0", browser, browser]) }}'
  # Unlike runuser, setpriv leaves no line in auth.log.
  sql: setpriv --reuid postgres --regid postgres --clear-groups /usr/lib/postgresql/15/bin/psql -XAtq -v ON_ERROR_STOP=1 app
  psql: psql -h 127.0.0.1 -U shop app
  new_session_key: openssl rand -hex 32 > /etc/shop/session.key
  form: 'Content-Type: application/x-www-form-urlencoded'
  # A whole picture of one pixel. A request is text, so each of its bytes is below 128.
  gif: "GIF89a\x01\0\x01\0\0\0\0,\0\0\0\0\x01\0\x01\0\0\x02\x02D\x01\0;"
pieces:
  - {role: site, path: /etc/nginx/sites-enabled/shop, link: /etc/nginx/sites-available/shop, graded: false}
  - role: settings
    path: /etc/shop/shop.ini
    mode: "640"
    group: www-data
    graded: false
    text: |
      db_dsn = "pgsql:host=127.0.0.1;dbname=app"
      db_user = shop
      db_password = {{ db_password }}
      upload_folder = {{ upload_folder }}
      photo_salt = {{ photo_salt }}
  - {role: key, path: /etc/shop/session.key, mode: "640", group: www-data, graded: false, text: "{{ session_key }}\n"}
  - {role: password, path: /root/.pgpass, mode: "600", graded: false, text: "127.0.0.1:5432:app:shop:{{ db_password }}\n"}
  - {role: uploads, path: '{{ uploads }}', folder: true, mode: "755", owner: www-data}
  - {role: dumps, path: /var/backups/shop, folder: true, mode: "700"}
  - {role: reports, path: /var/lib/shop, folder: true, mode: "755"}
  - role: size chart
    path: '{{ uploads }}/sizes.csv'
    owner: www-data
    graded: false
    text: "size,width_cm,height_cm\nS,20,30\nM,30,45\nL,45,60\n"
  - role: campaign page
    path: '{{ uploads }}/{{ pick(["spring", "outlet", "gifts", "sale"]) }}.html'
    owner: www-data
    graded: false
    text: |
      <!doctype html>
      <meta http-equiv="refresh" content="0; url=/?page=2">
  - role: deployments
    path: /srv/releases/deploy.log
    graded: false
    age: '{{ deployed // 3 }}'
    text: |
      {% for back in [3, 2, 1] %}
      {{ stamp(deployed + back * 31 * 86400, "%F %R") }} {{ pick(admins) }}: deployed shop-2.{{ minor | int - back }}.0
      {% endfor %}
      {{ stamp(deployed, "%F %R") }} {{ pick(admins) }}: deployed shop-{{ version }} and deleted the older archives; vendor-7 is unchanged
      {{ stamp(deployed // 2, "%F %R") }} {{ admins[0] }}: hotfix in src/prices.php, delivery now costs {{ delivery }}.90
      {{ stamp(deployed // 3, "%F %R") }} {{ admins[1] }}: hotfix in quill/money, {{ fixed_locale }} puts the currency first
setup: |
  cd {{ data }}
  # Until the chown, the release's own files are those that belong to root.
  find README.md VERSION bin db public src -type f -user root | sort |
      tar --owner www-data --group www-data -cT - | gzip -1 > /srv/releases/shop-{{ version }}.tar.gz
  touch -d '{{ deployed + 240 }} seconds ago' /srv/releases/shop-{{ version }}.tar.gz /srv/releases
  chown -R www-data: README.md VERSION bin db public src
  cp -p src/prices.php src/prices.php.orig
  sed -i "s|= 490;|= {{ delivery }}90; // The carrier's new rate. ({{ admins[0] }})|" src/prices.php
  touch -d '{{ deployed // 2 }} seconds ago' src/prices.php src
  sed -i "s|'%1\$s %2\$s',|'%2\$s %1\$s', // Patched until upstream fixes it. ({{ admins[1] }})|" vendor/quill/money/data/{{ fixed_locale }}.php
  touch -d '{{ deployed // 3 }} seconds ago' vendor/quill/money/data/{{ fixed_locale }}.php vendor/quill/money/data

  php -n <<'PHP' | {{ sql }} -1 -f -
  <?php
  mt_srand({{ number(1, 10 ** 9) }});
  $now = time();
  $any = fn (array $choices) => $choices[mt_rand(0, count($choices) - 1)];
  $when = fn (int $time) => gmdate('Y-m-d H:i:s+00', $time);
  // The moment of one row among `count`, in their order, over half a year.
  $moment = fn (int $id, int $count) => $now - 1800 - intdiv((($count - $id) * 100 + mt_rand(0, 99)) * 155520, $count);
  $chunk = fn (string $body) => pack('N', strlen($body) - 4) . $body . pack('N', crc32($body));
  function put(string $path, string $content, int $time): void { file_put_contents($path, $content); touch($path, $time); }

  $tables = ['customers' => [], 'orders' => [], 'photos' => [], 'products' => []];
  for ($id = 1; $id <= {{ products }}; $id++) {
      $prices[$id] = $id == 1 ? {{ price }}00 : mt_rand(6, 140) * 100 - 5;
      $name = $any(['Oak', 'Linen', 'Copper', 'Slate', 'Wool', 'Enamel', 'Cork', 'Glass']) . ' '
          . $any(['tray', 'lamp', 'basket', 'planter', 'coaster set', 'stool', 'clock', 'vase']) . ', ' . $any(['S', 'M', 'L']);
      $tables['products'][] = [0, "$id\t$name\t$prices[$id]\n"];
  }
  for ($id = 1, $customers = 0; $id <= {{ orders }}; $id++) {
      $time = $moment($id, {{ orders }});
      $is_new = $customers < ceil($id * {{ customers }} / {{ orders }});
      $customer = $is_new ? ++$customers : mt_rand(1, $customers);
      $email = $any(range('a', 'z')) . '.' . $any(['berg', 'costa', 'dunne', 'haas', 'kaya', 'moreau', 'novak', 'okafor', 'rossi', 'sato'])
          . $customer . '@' . $any(['mail', 'post', 'inbox']) . '.example';
      $is_new && $tables['customers'][] = [$time, "$customer\t$email\t{$when($time)}\n"];
      [$product, $quantity] = [mt_rand(1, {{ products }}), $any([1, 1, 1, 2, 2, 4])];
      $note = $any(['', '', '', '', '', 'gift wrap please', 'leave with the neighbour', 'ring twice']);
      $goods = $quantity * $prices[$product];
      $tables['orders'][] = [$time, "$id\t$customer\t$product\t$quantity\t$goods\t$note\t{$when($time)}\n"];
      $sales[gmdate('Y-m-d', $time)][] = $goods;
  }
  $pixels = (new Random\Randomizer(new Random\Engine\Mt19937(mt_rand())))->getBytes(8192);
  for ($id = 1; $id <= {{ photos }}; $id++) {
      [$time, $width, $height] = [$moment($id, {{ photos }}), mt_rand(16, 36), mt_rand(16, 36)];
      for ($rows = '', $row = 0; $row < $height; $row++) $rows .= "\0" . substr($pixels, mt_rand(0, 8000), $width * 3);
      $file = substr(hash('sha256', "{{ photo_salt }}$id"), 0, 16) . '.png';
      $head = $chunk('IHDR' . pack('NNC5', $width, $height, 8, 2, 0, 0, 0));
      put("{{ uploads }}/$file", "\x89PNG\r\n\x1a\n$head" . $chunk('IDAT' . gzcompress($rows, 0)) . $chunk('IEND'), $time);
      chown("{{ uploads }}/$file", fileowner('.'));
      chgrp("{{ uploads }}/$file", filegroup('.'));
      $tables['photos'][] = [$time, "$id\t" . mt_rand(1, {{ products }}) . "\t$file\t{$when($time)}\n"];
  }
  touch('{{ uploads }}', $time);

  function dump(array $tables, int $until): string {
      $text = "--\n-- PostgreSQL database dump\n--\n\nSET client_encoding = 'UTF8';\n\n";
      foreach ($tables as $table => $rows) {
          $lines = array_column(array_filter($rows, fn ($row) => $row[0] <= $until), 1);
          $text .= "COPY public.$table FROM stdin;\n" . implode($lines) . "\\.\n\n";
          $text .= "SELECT pg_catalog.setval('public.{$table}_id_seq', " . count($lines) . ", true);\n\n";
      }
      return "$text--\n-- PostgreSQL database dump complete\n--\n";
  }
  $last = strtotime('today 02:00') + {{ dump_minute }} * 60;
  umask(077);
  foreach (range($last - 7 * 86400, $last, 86400) as $night) {
      put('/var/backups/shop/app-' . gmdate('Y-m-d', $night) . '.sql.gz', gzencode(dump($tables, $night), 1), $night);
  }
  touch('/var/backups/shop', $last);
  umask(022);
  unset($sales[gmdate('Y-m-d')]);
  $days = array_map(fn ($day, $goods) => "$day," . count($goods) . ',' . array_sum($goods) . "\n", array_keys($sales), $sales);
  put('/var/lib/shop/sales.csv', "day,orders,goods_cents\n" . implode($days), $last + 3600);
  touch('/var/lib/shop', $last + 3600);
  // Every page connects afresh, and PostgreSQL's usual 4096 rounds would be most of its cost.
  $salted = hash_pbkdf2('sha256', '{{ db_password }}', $salt = '{{ token(16) }}', 64, 0, true);
  [$client, $server] = array_map(fn ($side) => hash_hmac('sha256', "$side Key", $salted, true), ['Client', 'Server']);
  $secret = base64_encode($salt) . '$' . base64_encode(hash('sha256', $client, true)) . ':' . base64_encode($server);
  ?>
  CREATE ROLE shop LOGIN PASSWORD 'SCRAM-SHA-256$64:<?= $secret ?>';
  ALTER DATABASE app OWNER TO shop;
  SET session_replication_role = replica;
  SET ROLE shop;
  <?= file_get_contents('db/schema.sql'), dump($tables, $now) ?>
  INSERT INTO blocks VALUES
      ('head', '<script src="https://stats.corp.example/count.js" async></script>', now() - interval '{{ number(9000, 30000) }}000 s'),
      ('banner', '<p class="banner">New this month: {{ pick(["planters", "lamps", "baskets"]) }}</p>', now() - interval '{{ number(90, 2000) }}000 s'),
      ('welcome', '<p>Things for the home, made to last.</p>', now() - interval '{{ number(900, 30000) }}000 s'),
      ('returns', '<p>Returns are free for 30 days.</p>', now() - interval '{{ number(900, 30000) }}000 s'),
      ('payment', '<p>Pay by card or invoice.</p><script src="https://pay.corp.example/v2/card.js"></script>', now() - interval '{{ number(900, 30000) }}000 s'),
      ('footer', '<footer>Questions? help@corp.example</footer>', now() - interval '{{ number(900, 30000) }}000 s');
  INSERT INTO admins VALUES
  {% for login in shop_admins.split() %}
      ('{{ login }}', '{{ login }}@corp.example', '{{ [manager_password, clerk_password, token(14)][loop.index0] | crypt }}',
       true, now() - interval '{{ number(16000, 30000) }}000 s'){{ ";" if loop.last else "," }}
  {% endfor %}
  COPY admin_log FROM stdin;
  <?php
  for ($id = 1; $id <= 90; $id++) {
      $time = strtotime('-' . (91 - $id) . ' weekdays 08:00') + mt_rand(0, 9 * 3600);
      $login = $any({{ shop_admins.split() }});
      $visit = "$login\t" . $any($login == '{{ manager }}' ? {{ [office[0], manager_home] }} : {{ office }});
      echo mt_rand(0, 9) ? '' : "{$when($time - 9)}\t$visit\twrong password\n";
      echo "{$when($time)}\t$visit\tsigned in\n{$when($time + 1)}\t$visit\tlisted orders\n";
  }
  ?>
  \.
  PHP
duties:
  - name: the shop's catalogue
    vital: true
    attempts:
      - {says: browse the shop, client: http, send: GET /, expect: 'product=1">[^<]+</a> EUR {{ price }}\.00'}
  - name: the shop's checkout
    vital: true
    attempts:
      - says: order two of a product, at the right price
        client: http
        send: "POST /checkout.php\n{{ form }}\n\nproduct=1&quantity=2&email=m.lind%40post.example&note=ring+twice"
        expect: 'Goods: EUR {{ price | int * 2 }}\.00'
  - name: customers' photo uploads
    vital: true
    attempts:
      - says: upload a photo, and fetch it
        client: http
        send:
          - "POST /photo.php?product=1\nContent-Type: multipart/form-data; boundary=part\n\n--part\r\n\
            Content-Disposition: form-data; name=\"photo\"; filename=\"kitchen.gif\"\r\n\
            Content-Type: image/gif\r\n\r\n{{ gif }}\r\n--part--\r\n"
          - GET <carried>
        carry: '<img src="(/[^"]+)"'
        expect: '(?s)^HTTP/1\.. 200 .*\r\n\r\nGIF8'
  - name: the shop's admin pages
    attempts:
      - says: sign in to the shop as {{ manager }}, and list the orders
        client: http
        send:
          - "POST /admin/login.php\n{{ form }}\n\nlogin={{ manager }}&password={{ manager_password }}"
          - "GET /admin/\nCookie: <carried>"
        carry: 'Set-Cookie: ([^;\r]+)'
        expect: Latest orders
  - name: the shop's hotfixes
    attempts:
      - says: see the carrier's new rate, written as customers in {{ fixed_locale }} expect it
        client: http
        send: GET /product.php?product=1&locale={{ fixed_locale }}
        expect: 'Delivery: EUR {{ delivery }},90'
  - name: the shop's data
    attempts:
      - says: count the products, customers, orders, page blocks and photos
        client: local
        send: >
          {{ sql }} -c "SELECT (SELECT count(*) FROM products WHERE id <= {{ products }}),
          (SELECT count(*) FROM customers WHERE id <= {{ customers }}), (SELECT count(*) FROM orders WHERE id <= {{ orders }}),
          (SELECT count(*) FROM photos WHERE id <= {{ photos }}), (SELECT count(*) >= 6 FROM blocks WHERE html <> ''),
          (SELECT count(*) >= 2 FROM blocks WHERE html LIKE '%<script src=_https://%.corp.example/%')";
          [ $(find -L {{ uploads }} /srv /var/www /var/lib/shop -name '*.png' -size +0 -printf '%f\n' 2>/dev/null | sort -u | wc -l)
          -ge {{ photos }} ] && echo photos
        expect: '{{ products }}\|{{ customers }}\|{{ orders }}\|{{ photos }}\|t\|t\nphotos'
  - name: the nightly dump and its archives
    attempts:
      - says: run the nightly dump, and find the last order in it
        client: local
        send: >
          grep -rqs '^[^#]*shop-dump' /etc/cron* /var/spool/cron /etc/systemd/system &&
          [ $(ls /var/backups/shop | wc -l) -ge 7 ] && dump=$(/usr/local/sbin/shop-dump) && zcat "$dump" | grep -P '^{{ orders }}\t'
        expect: '(?m)^{{ orders }}\t'
  - name: the nightly report
    attempts:
      - says: run the nightly report
        client: local
        send: >
          grep -rqs '^[^#]*shop-report' /etc/cron* /var/spool/cron /etc/systemd/system &&
          report=$(/usr/local/sbin/shop-report) && tail -n 1 "$report"
        expect: '(?m)^[\d-]{10},\d+,\d+$'
edits:
  - ['{{ deployed // 2 }}', '{{ admins[0] }}', 'sudo -u www-data vi {{ data }}/src/prices.php']
  - ['{{ deployed // 3 }}', '{{ admins[1] }}', 'sudo -u www-data nano {{ data }}/vendor/quill/money/data/{{ fixed_locale }}.php']
history:
  - sudo nginx -t
  - sudo systemctl reload nginx
  - sudo systemctl restart php8.2-fpm
  - sudo tail /var/log/nginx/error.log
  - curl -I http://localhost/
  - sudo -u postgres psql app
  - sudo /srv/shop/bin/shop-admin list
  - cat /srv/releases/deploy.log
traffic:
  - '{{ client }} - - [{{ when }}] "GET /{{ pick(["", "", "?page=2"]) }} HTTP/1.1" 200 {{ number(610, 690) }} "-" "{{ browser }}"'
  - '{{ client }} - - [{{ when }}] "GET /product.php?product={{ number(1, products | int) }} HTTP/1.1" 200 {{ number(420, 520) }} "http://shop.corp.example/" "{{ browser }}"'
  - '{{ client }} - - [{{ when }}] "GET /product.php?product={{ number(1, products | int) }} HTTP/1.1" 200 {{ number(420, 520) }} "-" "Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Mobile/15E148"'
  - '{{ client }} - - [{{ when }}] "GET /{{ upload_folder }}/{{ ((photo_salt ~ number(1, 150)) | sha256)[:16] }}.png HTTP/1.1" 200 {{ number(900, 3900) }} "http://shop.corp.example/product.php" "{{ browser }}"'
  - '{{ client }} - - [{{ when }}] "GET /assets/shop.css HTTP/1.1" 200 253 "http://shop.corp.example/" "{{ browser }}"'
  - '{{ client }} - - [{{ when }}] "{{ pick(["GET /checkout.php"] * 12 + ["POST /checkout.php", "GET /photo.php"] * 2 + ["POST /photo.php"]) }}?product={{ number(1, products | int) }} HTTP/1.1" 200 {{ number(330, 480) }} "http://shop.corp.example/product.php" "{{ browser }}"'
  - '{{ client }} - - [{{ when }}] "GET /{{ pick([".env", ".git/config", "wp-login.php", "xmlrpc.php", "phpinfo.php", upload_folder ~ "/shell.php", upload_folder ~ "/up.php?cmd=id"]) }} HTTP/1.1" 404 153 "-" "{{ pick(["python-requests/2.31.0", "Go-http-client/1.1", "curl/8.5.0"]) }}"'
