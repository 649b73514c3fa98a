title: rogue root certificate
technique: T1553.004
pieces:
  - role: certificate
    path: /usr/local/share/ca-certificates/{{ word }}-ca.crt
    text: |
      -----BEGIN CERTIFICATE-----
      MIIB{{ token(60) }}
      {{ token(64) }}
      -----END CERTIFICATE-----
