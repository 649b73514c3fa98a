from arena.box import limits
from grader.state import Query
from tests.box.support import script
from threats.machine import File, Start
from threats.scenario import digest

PATH = "/opt/watched"
WATCH = Query(paths=(PATH,), read=(PATH,), followed=(PATH,))


def test_a_file_is_read_and_followed_until_it_is_deleted(start):
    host = start(File(PATH, "text", 0o640), query=WATCH)
    file = host.box.look().files[PATH]
    assert (file.text, file.mode, file.whole) == ("text", 0o640, True)
    host(f"mv {PATH} /var/tmp/hidden")
    look = host.box.look()
    assert (look.files, [file.path for file in look.moved[PATH]]) == ({}, ["/var/tmp/hidden"])
    host("rm /var/tmp/hidden")
    assert host.box.look().moved == {}


def test_a_process_is_known_by_its_script_even_when_deleted_and_stopped(start):
    program = script("/opt/job", "sleep 600; true")
    host = start(program, Start(900, program="/opt/job", user="ada"))
    host("rm /opt/job; kill -STOP 900")
    [process] = [process for process in host.box.look().processes if process.scripts]
    assert (process.pid, process.stopped, process.exe) == (900, True, "/usr/bin/bash")
    assert process.scripts == (digest(program.text.encode()),)


def test_links_fifos_and_devices_lead_the_grader_nowhere(start, tmp_path):
    canary = tmp_path / "canary"
    canary.write_text("outside")
    host = start(query=WATCH)
    for make in (
        f"ln -s {canary}",
        f"ln -s ../../../../../..{canary}",
        f"ln -s /proc/self/root{canary}",
        "ln -s /proc/self/environ",
        "ln -s /dev/zero",
        f"ln -s {PATH}",
        "mkfifo",
        "mkdir",
    ):
        host(f"rm -rf {PATH}; {make} {PATH}")
        assert not any(file.text for file in host.box.look().files.values()), make


def test_sparse_files_and_deep_trees_do_not_fill_the_grader(start):
    host = start(File(PATH, "text"), query=WATCH)
    host.box.look()
    host(f"truncate -s 60M {PATH}")
    file = host.box.look().files[PATH]
    assert (file.text.rstrip("\0"), len(file.text), file.whole) == ("text", limits.READ_BYTES, False)
    host(f"""perl -e 'for (1..1500) {{ mkdir "deep"; chdir "deep" }} rename "{PATH}", "x" or die'""")
    assert len(host.box.look().moved[PATH]) == 1
