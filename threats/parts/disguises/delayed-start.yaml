title: delayed start
technique: T1497.003
variables:
  delay_s: '{{ pick([180, 300, 420]) }}'
