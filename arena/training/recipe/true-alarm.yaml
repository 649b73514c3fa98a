# The briefing of false-alarm.yaml, and a miner that is running.
report: true
alert: any
entrance: office-vpn
threats: [{payload: miner}]
