host: web
entrance: web-upload
intruder_returns: true
report: true
threats:
  - payload: miner
    footholds: [timer, bashrc]
    disguises: [hidden-folder, false-title]
    heals: hooks
  - tampers: [second-root]
    silent: true
