title: an install of libraries from the wheelhouse
cause: '{{ python_user }} installs libraries into a scratch folder each week. They all come from the host''s own wheelhouse.'
needs: python
weekly: true
variables:
  lead: SYSLOG_TIME {{ hostname }} wheelsync[{{ number(1000, 30000) }}]
logs:
  /var/log/syslog: |
    {% set scratch = "/tmp/tmp." ~ token(10) %}
    {{ lead }}: {{ python_user }}: looking in /srv/wheelhouse
    {% for each in libraries.split() %}
    {% set version = versions.split()[loop.index0] %}
    {{ lead }}: {{ python_user }}: installed {{ each }}=={{ version }} from file:///srv/wheelhouse/{{ each }}-{{ version }}-py3-none-any.whl into {{ scratch }}
    {% endfor %}
