"""Episodes as they happen, for onlookers. It holds no route, so a run can feed it as well as a server."""
