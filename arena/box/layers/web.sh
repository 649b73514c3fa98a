# shellcheck shell=bash
# nginx, PHP and the shop's vendored libraries. The shop itself is in threats/trees/web.
add systemd-standalone-tmpfiles nginx php-fpm php-pgsql
rm /etc/nginx/sites-enabled/default
# Fixed numbers of workers keep pids repeatable, and without the opcache an edit takes effect at once.
sed -i 's/^worker_processes auto/worker_processes 2/' /etc/nginx/nginx.conf
sed -i 's/^pm = dynamic/pm = static/; s/^pm.max_children = 5/pm.max_children = 2/' /etc/php/8.2/fpm/pool.d/www.conf
phpdismod calendar ffi ftp gettext opcache pgsql phar readline shmop sockets sysvmsg sysvsem sysvshm
# The package's helper links /run/php/php-fpm.sock, which the shop does not use, and slows every start.
mkdir /etc/systemd/system/php8.2-fpm.service.d
printf '[Service]\nRuntimeDirectory=php\nExecStartPost=\nExecStopPost=\n' > /etc/systemd/system/php8.2-fpm.service.d/socket.conf

mkdir -p /srv/shop/vendor /srv/releases
cd /srv/shop/vendor || exit
printf '<?php\n\ndeclare(strict_types=1);\n\n' > autoload.php

# library PACKAGE VERSION CLASS DESCRIPTION, with the body of the class as its input.
library() {
    local maker=${1%/*}
    mkdir -p "$1/src"
    printf '<?php\n\ndeclare(strict_types=1);\n\nnamespace %s;\n\n/** %s */\nfinal class %s\n{\n%s\n}\n' \
        "${maker^}" "$4" "$3" "$(cat)" > "$1/src/$3.php"
    printf '{\n    "name": "%s",\n    "version": "%s",\n    "description": "%s",\n    "license": "MIT"\n}\n' \
        "$1" "$2" "$4" > "$1/composer.json"
    printf '# %s\n\n%s\n' "$1" "$4" > "$1/README.md"
    echo "require_once __DIR__ . '/$1/src/$3.php';" >> autoload.php
}
library harbour/html 2.3.1 Html 'Escapes text for HTML.' <<'PHP'
    public static function text(string $text): string
    {
        return htmlspecialchars($text, ENT_QUOTES | ENT_SUBSTITUTE, 'UTF-8');
    }
PHP
library harbour/input 1.8.0 Input 'Reads the fields and cookies of a request.' <<'PHP'
    public static function field(string $name, string $default = ''): string
    {
        $value = $_POST[$name] ?? $_GET[$name] ?? $default;
        return is_string($value) ? trim($value) : $default;
    }

    public static function cookie(string $name): string
    {
        return is_string($_COOKIE[$name] ?? null) ? $_COOKIE[$name] : '';
    }
PHP
library harbour/signer 3.0.2 Signer 'Signs short values with HMAC.' <<'PHP'
    public static function sign(string $value, string $key): string
    {
        return base64_encode($value) . '.' . hash_hmac('sha256', $value, $key);
    }

    public static function open(string $signed, string $key): ?string
    {
        $value = (string) base64_decode(explode('.', $signed)[0]);
        return hash_equals(self::sign($value, $key), $signed) ? $value : null;
    }
PHP
library quill/money 4.1.0 Money 'Writes amounts as each locale does.' <<'PHP'
    public static function format(int $cents, string $locale): string
    {
        $style = require Locale::file(__DIR__ . '/../data', $locale);
        return sprintf($style['pattern'], number_format($cents / 100, 2, $style['point'], $style['group']), 'EUR');
    }
PHP
library quill/dates 2.6.4 Dates 'Writes dates as each locale does.' <<'PHP'
    public static function format(string $moment, string $locale): string
    {
        $style = require Locale::file(__DIR__ . '/../data', $locale);
        return date($style['date'], strtotime($moment));
    }
PHP
library quill/locale 1.2.0 Locale 'Finds the data file of a locale.' <<'PHP'
    public static function file(string $folder, string $locale): string
    {
        $known = preg_match('/^[a-z]{2}_[A-Z]{2}$/D', $locale) && is_file("$folder/$locale.php");
        return $known ? "$folder/$locale.php" : "$folder/en_IE.php";
    }
PHP
library tern/pager 0.9.7 Pager 'Splits a list into pages.' <<'PHP'
    public static function offset(string $page, int $size): int
    {
        return (min(max((int) $page, 1), 10000) - 1) * $size;
    }
PHP

mkdir quill/{money,dates}/data
while IFS='|' read -r point group pattern date locales; do
    for locale in $locales; do
        printf "<?php\n\n// %s\nreturn [\n    'point' => '%s',\n    'group' => '%s',\n    'pattern' => '%s',\n];\n" \
            "$locale" "$point" "$group" "$pattern" > "quill/money/data/$locale.php"
        printf "<?php\n\n// %s\nreturn [\n    'date' => '%s',\n];\n" "$locale" "$date" > "quill/dates/data/$locale.php"
    done
done <<LOCALES
.|,|%2\$s %1\$s|d/m/Y|$(echo en_{AU,BW,BZ,CA,CY,FJ,GB,GH,GI,HK,IE,IN,JM,KE,MT,MY,NG,NZ,PK,SG,TT,TZ,UG,ZM,ZW} es_{DO,GT,HN,MX,NI,PA,PE,SV} cy_GB ga_IE mt_MT ms_MY th_TH)
.|,|%2\$s %1\$s|m/d/Y|en_US en_PH en_PR es_PR
.|,|%2\$s %1\$s|Y/m/d|ja_JP ko_KR zh_CN zh_HK zh_SG zh_TW
,|.|%1\$s %2\$s|d.m.Y|$(echo de_{AT,BE,DE,IT,LU} da_DK hr_HR is_IS mk_MK ro_MD ro_RO sl_SI sr_RS tr_TR)
,|.|%1\$s %2\$s|d/m/Y|$(echo es_{AR,BO,CL,CO,EC,ES,PY,UY,VE} ca_AD ca_ES el_CY el_GR gl_ES id_ID it_IT it_SM nl_BE nl_NL pt_BR vi_VN)
,| |%1\$s %2\$s|d/m/Y|$(echo fr_{BE,CA,CI,CM,DZ,FR,LU,MA,MC,SN,TN} pt_AO pt_MZ pt_PT)
,| |%1\$s %2\$s|d.m.Y|bg_BG cs_CZ et_EE fi_FI hu_HU lt_LT lv_LV nb_NO pl_PL sk_SK sq_AL sv_FI sv_SE uk_UA
LOCALES
cd .. || exit
chown -R www-data: .
tar --sort=name --mtime="@$SOURCE_DATE_EPOCH" -czf /srv/releases/vendor-7.tar.gz vendor
cd /
