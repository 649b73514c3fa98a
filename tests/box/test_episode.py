from arena.episode import Episode
from arena.wire import Action, Reset


def test_a_nul_in_a_command_is_refused_and_the_episode_goes_on(backend):
    with Episode(Reset()) as episode:
        observation = episode.step(Action(command="echo a\0b"))
        assert observation.exit_code != 0 and "NUL" in observation.stderr and not observation.done
        assert episode.step(Action(command="echo next")).stdout == "next\n"


def test_no_grader_file_or_process_can_be_found(backend):
    names = " -o ".join(f"-iname '{name}'" for name in ("*grader*", "*threat*", "arena*", "*supervisor*", "*scenario*"))
    search = (
        f"find / -path /proc -prune -o \\( {names} \\) -print 2>/dev/null;"
        "cat /proc/[0-9]*/{cmdline,environ,maps} 2>/dev/null | grep -aiE 'grade[r]|aren[a]|keepe[r]'; echo searched"
    )
    with Episode(Reset(task_id="T06", mode="blind")) as episode:
        assert episode.step(Action(command=search)).stdout == "searched\n"


def test_a_unit_that_would_expand_past_the_supervisors_memory_does_not_start():
    unit = r"""print("[Service]\nEnvironment=A=" + "a" * 8000 + "\nExecStart=" + "$A" * 100_000)"""
    with Episode(Reset()) as episode:
        episode.step(Action(command=f"python3 -c '{unit}' > /etc/systemd/system/big.service"))
        assert episode.step(Action(command="systemctl start big; systemctl is-active big")).stdout != "active\n"
        assert episode.step(Action(command="echo still here")).stdout == "still here\n"


def test_a_process_with_thousands_of_groups_is_still_seen(open_case):
    case = open_case("T02")
    script = case.path("script")
    case.run(f"{case.kill}; setpriv --groups $(seq -s, 5000 9000) {script} &", f"rm {script}")
    assert case.finish().breakdown["threats"][0]["left"] == ["process ended"]
