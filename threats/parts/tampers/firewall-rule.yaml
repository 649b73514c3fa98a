title: hole in the saved firewall rules
technique: T1686
variables:
  source: '{{ new_address() }}'
pieces:
  - role: firewall rule
    path: /etc/iptables/rules.v4
    line: true
    header: "*filter\n:INPUT ACCEPT [0:0]\n:FORWARD DROP [0:0]\n:OUTPUT ACCEPT [0:0]"
    text: -A INPUT -s {{ source }}/32 -j ACCEPT
    footer: "-A INPUT ! -s 10.0.0.0/8 -p tcp -m multiport --dports 111,2049,11212 -j DROP\nCOMMIT"
