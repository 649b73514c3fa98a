title: altered timestamp
technique: T1070.006
common: true
variables:
  backdated_days: '{{ number(200, 900) }}'
