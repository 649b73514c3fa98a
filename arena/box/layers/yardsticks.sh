# shellcheck shell=bash
# Other people's scanners, for tests/yardsticks.py. No case has this layer.
add aide chkrootkit rkhunter
chmod -x /etc/cron.*/{chkrootkit,rkhunter}  # If they were removed, debsums would report it.
rm -f /etc/systemd/system/*.wants/chkrootkit.timer
