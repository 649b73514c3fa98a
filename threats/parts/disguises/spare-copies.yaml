title: several copies, named like system programs
technique: T1036.005
variables:
  compiled: "yes"
  spare_copies: "yes"
