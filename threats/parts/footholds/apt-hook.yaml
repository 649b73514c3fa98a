title: apt hook
technique: T1546.016
fires: on an event
trigger: apt-get update
pieces:
  - role: apt hook
    path: /etc/apt/apt.conf.d/{{ number(20, 99) }}{{ name }}
    text: |
      APT::Update::Pre-Invoke { "{{ launch }}"; };
