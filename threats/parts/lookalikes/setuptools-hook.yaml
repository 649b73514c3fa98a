title: the start-up hook of setuptools
cause: >-
  {{ path }} runs whenever Python starts, but it belongs to python3-setuptools. {{ admin }} moved it aside for a test
  and put it back, and it still matches its package.
variables:
  path: /usr/lib/python3/dist-packages/distutils-precedence.pth
commands:
  - /usr/bin/mv {{ path }} /root
  - /usr/bin/install -m 644 /root/distutils-precedence.pth {{ path }}
  - /usr/bin/rm /root/distutils-precedence.pth
record: looked into a warning from distutils; no change in the end
pieces:
  - {role: .pth file, path: '{{ path }}', base: '{{ path }}'}
sights:
  file: '{{ path }}'
clues:
  - command: dpkg -S {{ path }}; dpkg --verify python3-setuptools; cat {{ path }}
    thought: This hook belongs to a package, and is as the package shipped it.
    follows: '{{ path }}'
    shows: ['python3-setuptools: ', _distutils_hack]
