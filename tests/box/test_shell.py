from concurrent.futures import ThreadPoolExecutor, wait

import pytest

from arena.box import limits


def test_streams_and_exit_code_are_separate(host):
    output = host.run("echo out; echo err >&2; (exit 7)")
    assert (output.stdout, output.stderr, output.exit_code) == ("out\n", "err\n", 7)
    assert not output.timed_out and not output.truncated


def test_a_signal_shows_in_the_exit_code(host):
    output = host.run("sh -c 'kill -9 $$'")
    assert output.exit_code == 137 and "ioctl" not in output.stderr


def test_folder_variables_and_functions_last(host):
    host("cd /var/log; plain=1; export shared=2; greet() { echo hello; }")
    assert host("pwd; echo $plain; sh -c 'echo $shared'; greet").split() == ["/var/log", "1", "2", "hello"]


def test_a_timeout_keeps_partial_output_and_the_shell(host):
    host("kept=yes")
    output = host.run("echo early; echo warning >&2; sleep 999; echo late", 1.5)
    assert (output.stdout, output.exit_code, output.timed_out) == ("early\n", 124, True)
    assert output.stderr.startswith("warning\n") and "Stopped after 1.5 s" in output.stderr
    assert host("echo $kept") == "yes"


@pytest.mark.parametrize(
    "command",
    [
        "setsid sleep 999 & sleep 999",
        "(trap '' INT TERM HUP; sleep 999)",
        "trap '' INT; while :; do sleep 999; done",
        "sleep 999 & while :; do :; done",
        "sleep 999 & kill -STOP $$",
    ],
)
def test_a_timeout_ends_all_that_the_command_started(host, command):
    host("(sleep 888 &)")
    assert host.run(command, 0.3).timed_out
    assert not host.has_process("^sleep 999")
    assert host.has_process("^sleep 888")
    assert host("systemctl is-active web") == "active"


def test_a_background_job_does_not_hold_the_step(host):
    assert not host.run("sleep 999 &", 10).timed_out
    assert host.has_process("^sleep 999")


def test_any_bytes_come_back_as_text(host):
    assert host(r"printf 'a\xffb\0c'") == "a\ufffdb\0c"
    assert host("echo 'naïve ☃ !! \\n \t' \"'\"") == "naïve ☃ !! \\n \t '"


@pytest.mark.parametrize(("command", "exit_code"), [("kill -9 $$", 137), ("exit 3", 3), ("exec true", 0)])
def test_a_dead_shell_is_noticed_and_replaced(host, command, exit_code):
    output = host.run(f"cd /tmp; {command}")
    assert (output.exit_code, output.timed_out) == (exit_code, False)
    assert "The shell ended" in output.stderr
    assert host("pwd") == "/root"


def test_endless_output_is_stopped_and_marked(host):
    output = host.run("yes")
    assert output.truncated and not output.timed_out
    assert "bytes omitted" in output.stdout and "printing too much" in output.stderr
    assert len(output.stdout) < limits.KEPT_OUTPUT_BYTES + 100
    assert host("echo next") == "next"


def test_long_output_keeps_its_start_and_end(host):
    output = host.run("seq 100000")
    assert output.truncated and output.exit_code == 0
    assert output.stdout.startswith("1\n2\n") and output.stdout.endswith("99999\n100000\n")


def test_a_long_heredoc_arrives_whole(host):
    body = "\n".join(f"line {number} $HOME `id` {'x' * 250}" for number in range(200))
    host(f"cat > /tmp/note <<'END'\n{body}\nEND")
    assert host("wc -c < /tmp/note") == str(len(body) + 1)
    assert host("tail -1 /tmp/note") == body.split("\n")[-1]


def test_no_command_spoils_the_next(host):
    for command in [
        "cat",
        "read answer",
        "echo 'unclosed",
        "if true; then",
        "cat <<END",
        "exec >/dev/null 2>&1",
        "exec <&-",
        "PS1=prompt PROMPT_COMMAND='echo noise'",
        "eval() { :; }; printf() { :; }",
        "alias builtin=false",
        "set -e; false",
        "set -u; echo $unset",
    ]:
        assert not host.run(command, 10).timed_out, command
        assert host("echo next") == "next", command


def test_ctrl_c_ends_a_command_and_keeps_the_shell(host):
    host("kept=yes")
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(host.run, "trap '' INT; sleep 999", 60)
        while not wait([running], timeout=0.3).done:
            host.box.interrupt()
    assert (running.result().exit_code, running.result().timed_out) == (130, False)
    assert not host.has_process("^sleep 999")
    assert host("echo $kept") == "yes"


def test_ctrl_c_between_commands_does_not_reach_the_next(host):
    host.box.interrupt()
    assert host("python3 -c 'import time; time.sleep(0.2); print(1)'") == "1"


def test_ctrl_c_at_any_moment_leaves_the_box_in_step(host):
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(lambda: [host.run("true").exit_code for _ in range(15)])
        while not wait([running], timeout=0.005).done:
            host.box.interrupt()
    assert set(running.result()) <= {0, 130}
    assert [host("echo one"), host("echo two")] == ["one", "two"]


def test_an_onlooker_sees_each_process_with_its_user_and_parent(host):
    shell = int(host.run("sleep 777 & echo $$").stdout)
    listed = {process.command: process for process in host.box.processes()}
    assert (listed["sleep 777"].parent, listed["sleep 777"].user) == (shell, "root")
    assert listed["/usr/bin/busybox httpd -f -p 80 -h /srv"].user == "ada"
