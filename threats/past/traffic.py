"""Customers' visits, in the service's own log."""

from threats.machine import HOUR
from threats.past.times import DAYS, LATEST_S, SPAN_S, age_at, moment
from threats.site import Site, renumbered
from threats.specs import Host
from threats.templating import render

BY_HOUR = (2, 1, 1, 1, 1, 2, 3, 6, 10, 14, 15, 14, 11, 13, 15, 14, 12, 9, 7, 6, 6, 5, 4, 3)
WEEKEND_SHARE = 0.4
CLIENT, WHEN = "\0", "ACCESS_TIME"


def tell_traffic(site: Site, host: Host) -> None:
    """Jinja is slow, so a few hundred requests are rendered, and each is made many times."""
    draw, rng = site.draw, site.draw.rng
    visits, kinds, clients, most = (draw.number(850, 950), 250, 36, 5) if site.layers else (7, 10, 4, 2)
    scope = site.scope | {"client": CLIENT, "when": WHEN}
    requests = [render(draw.pick(host.traffic), scope).removesuffix("\n") for _ in range(kinds)]
    addresses = [draw.new_address() for _ in range(clients)]
    days = rng.choices(DAYS, [1 if -day % 7 < 5 else WEEKEND_SHARE for day in DAYS], k=visits)
    hours = rng.choices(range(24), BY_HOUR, k=visits)
    callers = rng.choices(addresses, [1 / (rank + 2) for rank in range(clients)], k=visits)
    entries, chance = site.logs.setdefault(site.scope["service_log"], []), rng.random
    # Today's log has a line however quiet the morning was.
    for day, hour, client in [*zip(days, hours, callers, strict=True), (0, 7, addresses[0])]:
        age_s = age_at(day, hour * HOUR + int(chance() * HOUR))
        for request in rng.choices(requests, k=1 + int(chance() * most)):
            if LATEST_S < age_s < SPAN_S:
                line = request.replace(CLIENT, client).replace(WHEN, f"{moment(age_s, '%d/%b/%Y:')} +0000")
                entries.append((age_s, site.dated(renumbered(line, age_s), age_s) if "TIME" in line else line))
            age_s -= int(chance() * 40)
