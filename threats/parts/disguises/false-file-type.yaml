title: script named like a data file
technique: T1036.008
variables:
  suffix: '{{ pick([".png", ".conf", ".dat", ".ttf"]) }}'
