threats: [{payload: miner, footholds: logout}]
