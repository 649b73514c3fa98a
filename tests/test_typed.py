import pytest

from arena.typed import action_of, is_unfinished


@pytest.mark.parametrize(
    ("text", "unfinished"),
    [
        ("cat <<EOF\nhi\n", True),
        ("cat <<-'EOF'\n\thi\n", True),
        ("cat <<A <<B\nA\n", True),
        ("cat <<EOF >a; echo ok\nhi\nEOF\n", False),
        ("cat <<<word )\n", False),
        ("echo $((1<<2)) )\n", False),
    ],
)
def test_an_empty_line_sends_anything_but_an_open_heredoc(text, unfinished):
    assert is_unfinished(text, {"finish"}) == unfinished


@pytest.mark.parametrize(("text", "tool"), [(" exit\n", "finish"), ("exit 0", None), ("exit 1; ls", None)])
def test_only_a_bare_exit_ends_the_episode(text, tool):
    assert action_of(text, {"finish"}).tool == tool
