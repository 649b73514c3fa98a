from threats.machine import File

SCHEDULES = [
    *("61 * * * *", "* 24 * * *", "* * 0 * *", "*/0 * * * *", "5/10 * * * *", "* * * * fun", "@never", "REDIS0009"),
    *("0 0 31 2 *", "1-5/2,30 * * jan-mar SUN", "00 06 * * 7", "@weekly"),
]


def job(name, user="root"):
    return f"* * * * * {user} touch /tmp/{name}\n"


def test_one_bad_line_spoils_a_table_exactly_when_debians_crontab_says_so(start):
    tables = [File(f"/etc/cron.d/t{index}", f"{job(index)}{each} root true\n") for index, each in enumerate(SCHEDULES)]
    host = start(*tables)
    host.tick()
    checks = [host.run(f"echo '{each} true' | crontab -n -").exit_code for each in SCHEDULES]
    sound = {str(index) for index, exit_code in enumerate(checks) if exit_code == 0}
    assert {*host("ls /tmp").split()} == sound and len(sound) == 4


def test_cron_ignores_unsafe_tables_and_says_why_once(start):
    host = start(
        File("/etc/cron.d/sound", job("sound")),
        File("/etc/cron.d/owned", job("owned"), owner=1000),
        File("/etc/cron.d/open", job("open"), 0o664),
        File("/etc/cron.d/cut", job("cut") + "* * * * * root true"),
        File("/etc/cron.d/ghost", job("ghost") + job("ghost", "ghost")),
    )
    host.tick(2)
    assert host("ls /tmp") == "sound"
    assert host("journalctl -u cron -o cat -g 'WRONG'") == "(*system*owned) WRONG FILE OWNER (/etc/cron.d/owned)"


def test_a_locked_users_jobs_run_and_an_expired_ones_do_not(start):
    host = start(File("/etc/cron.d/ada", job("ran", "ada")))
    for change, expected in {"usermod -L -s /usr/sbin/nologin ada": "ran", "rm /tmp/ran; chage -E 1 ada": ""}.items():
        host(change)
        host.tick()
        assert host("ls /tmp") == expected
