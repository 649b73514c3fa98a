title: name like an updater's
technique: T1036.005
variables:
  name: '{{ new_name("system security firmware package kernel driver software microcode vendor platform runtime bios".split(), "update upgrade patcher refresh hotfix updater installer fetcher".split()) }}'
