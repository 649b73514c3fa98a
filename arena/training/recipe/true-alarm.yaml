# The same briefing and alerts as false-alarm.yaml, so that only the evidence tells the two apart.
report: true
alert: any
entrance: office-vpn
threats: [{payload: miner}]
