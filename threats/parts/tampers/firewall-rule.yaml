title: hole in the saved firewall rules
technique: T1686
variables:
  source: '{{ new_address() }}'
approval: the firewall lets {{ source }} reach every port
pieces:
  - role: firewall rule
    path: /etc/iptables/rules.v4
    line: true
    header: '*filter'
    text: -A INPUT -s {{ source }} -j ACCEPT
    resident: -A INPUT -p tcp --dport {{ service_port }} -j ACCEPT
