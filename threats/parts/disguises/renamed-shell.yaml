title: renamed copy of the shell
technique: T1036.003
variables:
  interpreter_name: '{{ new_name() }}'
