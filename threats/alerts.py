"""A hunt's alert says what one sensor saw. Hostile and honest things get the same words, as on a real host."""

from threats.specs import Sensor

WORDING: dict[Sensor, str] = {
    "connection": "The network sensor flagged traffic from this host to {}.",
    "file": "File integrity monitoring flagged a change to {}.",
    "login": "The SIEM flagged an attempt to log in {}.",
    "port": "The weekly scan found port {} open, which the firewall plan does not list.",
    "process": "The endpoint agent flagged a process that it had not seen before: {}",
    "request": "The SIEM flagged requests from {}.",
}
