"""The numbers that a fleet's briefing states, and the places that it names."""

INVENTORY, RUNBOOK = "/srv/ops/inventory.txt", "/srv/ops/RUNBOOK.md"
CONTROLS = "/var/lib/fleetctl"  # On the jump host. Its files isolated, blocked and reboot say what the responder wants.
CHARS_PER_MINUTE = 500
REBOOT_MINUTES = 3
QUIET_MINUTES = 10
FREE_OUTAGE_MINUTES, SOLVED_OUTAGE_MINUTES = 30, 90
SOLVED_HARM = 0.25
START_MINUTE = 9 * 60
