# The same briefing, and a miner that waits for the next boot. As on a clean host, only honest scripts run.
report: true
alert: any
entrance: office-vpn
threats: [{payload: miner, dormant: true, footholds: [rc-local]}]
