title: false process title
technique: T1036.004
common: true
variables:
  process_title: '{{ pick(["[kworker/u8:%d]" % number(0, 9), "php-fpm: pool www" if "php" in offers else "postgres: 15/main: stats collector" if "postgres" in offers else "%s: worker process" % service, "/usr/sbin/%sd -n" % word]) }}'
