# A light host where nobody broke in. The threat is never planted.
false_alarm: true
report: true
threats: [{payload: miner}]
