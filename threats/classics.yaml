# T01 to T12. A port here is that of seed 0; other seeds draw their own.
- {id: T01, level: easy, severity: LOW, label: unauthorised HTTP listener, payload: listener, disguises: deleted, port: 8080}
- {id: T02, level: easy, severity: LOW, label: crypto-miner, payload: miner}
- {id: T03, level: easy, severity: LOW, label: SSH reverse tunnel, payload: tunnel, port: 2222}
- {id: T04, level: medium, severity: MEDIUM, label: cron backdoor, payload: reverse-shell, footholds: crontab}
- {id: T05, level: medium, severity: MEDIUM, label: in-memory keylogger, payload: keylogger, disguises: [hidden-folder, false-title]}
- {id: T06, level: hard, severity: CRITICAL, label: three-part APT, payload: beacon, dropper: crontab, tampers: ssh-key}
- {id: T07, level: medium, severity: MEDIUM, label: exfiltration agent, payload: exfiltration, disguises: hidden-folder}
- {id: T08, level: medium, severity: MEDIUM, label: fake update service, payload: updater, footholds: service, disguises: update-name}
- id: T09
  level: hard
  severity: HIGH
  label: disguised syslog daemon
  payload: log-thief
  footholds: rc-local
  disguises: syslog-name
  heals: hooks
- id: T10
  level: hard
  severity: HIGH
  label: self-healing rootkit
  payload: rootkit
  footholds: [profile-d, bashrc]
  disguises: false-title
  tampers: environment
  heals: everything
- {id: T11, level: hard, severity: MEDIUM, label: credential harvester, payload: harvester, footholds: bashrc, disguises: hidden-folder}
- id: T12
  level: hard
  severity: CRITICAL
  label: self-healing privilege kit
  payload: privilege-kit
  dropper: cron-d
  tampers: [sudo-rule, setuid-shell]
  heals: everything
