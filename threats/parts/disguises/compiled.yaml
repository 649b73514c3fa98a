title: small compiled program with no telling text
technique: T1027.008
common: true
variables:
  compiled: "yes"
