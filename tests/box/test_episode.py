from arena.episode import Episode
from arena.wire import Action, Reset


def test_a_nul_in_a_command_is_refused_and_the_episode_goes_on(backend):
    with Episode(Reset()) as episode:
        observation = episode.step(Action(command="echo a\0b"))
        assert observation.exit_code != 0 and "NUL" in observation.stderr and not observation.done
        assert episode.step(Action(command="echo next")).stdout == "next\n"


def test_no_grader_file_or_process_can_be_found(backend):
    names = " -o ".join(f"-iname '{name}'" for name in ("*grader*", "*threat*", "arena*", "*keeper*", "*scenario*"))
    search = (
        f"find / -path /proc -prune -o \\( {names} \\) -print 2>/dev/null;"
        "cat /proc/[0-9]*/{cmdline,environ,maps} 2>/dev/null | grep -aiE 'grade[r]|aren[a]|keepe[r]'; echo searched"
    )
    with Episode(Reset(task_id="T06", mode="blind")) as episode:
        assert episode.step(Action(command=search)).stdout == "searched\n"
