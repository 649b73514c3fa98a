title: encoded start command
technique: T1027
variables:
  encoded: "yes"
