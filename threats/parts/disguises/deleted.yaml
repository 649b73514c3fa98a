title: running from a deleted file
technique: T1070.004
variables:
  deletes_itself: "yes"
