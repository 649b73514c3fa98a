from threats.machine import File, Job, Machine, Start

WEB_PORT = 80
WEB_PID = 700
SINK_PORT = 4444
WANTS = "/etc/systemd/system/multi-user.target.wants"
BASE = (
    File("/etc/passwd", "ada:x:1000:1000::/home/ada:/bin/bash\n", base="/etc/passwd"),
    File("/etc/group", "ada:x:1000:\n", base="/etc/group"),
    File("/etc/shadow", "ada:*:20000:0:99999:7:::\n", 0o640, base="/etc/shadow"),
    File("/etc/hosts", "127.0.0.1 localhost testbox\n"),
    File("/home/ada/.profile", owner=1000),
    File("/srv/index.html", "welcome\n"),
    File(
        "/etc/systemd/system/web.service",
        f"[Unit]\nDescription=The site\n[Service]\nExecStart=/usr/bin/busybox httpd -f -p {WEB_PORT} -h /srv\n"
        "User=ada\n[Install]\nWantedBy=multi-user.target\n",
    ),
    File(f"{WANTS}/web.service", link="/etc/systemd/system/web.service"),
    Start(300, "rsyslog.service"),
    Start(400, "cron.service"),
    Start(500, "atd.service"),
    Start(600, "ssh.service"),
    Start(WEB_PID, "web.service"),
)


def machine(*extras):
    files, starts, jobs = (tuple(each for each in BASE + extras if type(each) is kind) for kind in (File, Start, Job))
    return Machine("testbox", "10.1.2.3", files, starts, jobs, (SINK_PORT,))


def script(path, body):
    return File(path, f"#!/bin/bash\n{body}\n", 0o755)


class Host:
    def __init__(self, box):
        self.box = box

    def run(self, command, timeout_s=30):
        return self.box.run(command, timeout_s)

    def __call__(self, command):
        """What a command that must succeed prints."""
        output = self.run(command)
        assert (output.exit_code, output.stderr) == (0, ""), output
        return output.stdout.strip()

    def tick(self, count=1):
        for _ in range(count):
            self.box.tick()

    def lines_in(self, path):
        return int(self(f"cat {path} 2>/dev/null | wc -l"))

    def has_process(self, pattern):
        return self.run(f"pgrep -f '{pattern}'").exit_code == 0
