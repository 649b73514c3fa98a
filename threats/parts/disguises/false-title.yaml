title: false process title
technique: T1036.004
common: true
variables:
  process_title: '{{ pick(["[kworker/u8:%d]" % number(0, 9), "%s: worker process" % service, "/usr/sbin/%sd -n" % word]) }}'
