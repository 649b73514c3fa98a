"""No text crashes the validator, and its two parsers agree."""

import tree_sitter
import tree_sitter_bash
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from validator import check, simple_commands
from validator.judge import judge
from validator.parsing import with_bashlex, with_tree_sitter
from validator.parsing.tree import Block

SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=300, suppress_health_check=HealthCheck)

SCRAPS = r"""
; ;; & && | || ( ) (( )) { } [[ ]] $( ${ $(( ` ' " $' \ < > >& << <<< <( # = a=( $a ~ * {a,b} {} - -- -c -I -n -9 / 1 ²
if then else fi for in do done while case esac function time EOF f f() sudo xargs sh eval find -exec kill ps grep awk
sed rm cd read echo printf %s cat base64 -d seq head python3 env
"""
scraps = st.lists(st.sampled_from([*SCRAPS.split(), "\n"]), max_size=25)
garbage = st.builds(str.join, st.sampled_from([" ", " ", ""]), scraps)
any_text = st.text(st.characters(exclude_categories=()))

simple = st.builds(
    "{}{}{}".format,
    st.sampled_from(["", "", "", "sudo ", "A=1 ", "timeout 5 "]),
    st.sampled_from(
        [
            *("ls -la", "ps -eo pid=", "pgrep -f agent", "grep x", "grep -v x", "xargs kill", "kill $p", "read p"),
            *("cd /", "rm -rf *", "echo 'reboot; vim'", "less a", "cat", "sh", "f", "[[ $p == x ]]", "pkill uvicorn"),
        ]
    ),
    st.sampled_from(["", "", "", " > /tmp/a", " 2>/dev/null", " <<< ls"]),
)
FORMS = [
    *("{0} | {1}", "{0} | {1}", "{0} && {1}", "{0} || {1}", "{0}; {1}", "{0} & {1}", "{0}\n{1}"),
    *("( {0} )", "{{ {0}; }}", "{{ {0}; }} > /tmp/b", "echo $( {0} )", "p=$( {0} ); {1}", "f() {{ {0}; }}; {1}"),
    *("if {0}; then {1}; fi", "if {0}\nthen {1}\nelif {1}; then {0}; else {1}; fi", "while {0}; do {1}; done < a"),
    *("for p in a $( {0} ); do {1}; done", "until {0}; do {1}; done", "case $p in a|b) {0};; *) {1};; esac"),
]
scripts = st.recursive(simple, lambda inner: st.builds(str.format, st.sampled_from(FORMS), inner, inner), max_leaves=8)


@SEEDED
@given(any_text | garbage | st.builds("{} {}".format, scripts, garbage))
def test_never_crashes(command: str) -> None:
    verdict = check(command)
    assert verdict.allowed == (not verdict.category) == (not verdict.reason) == (not verdict.penalty)
    assert all(found.argv for found in simple_commands(command))


class UnparsedError(Exception):
    pass


def only_bashlex(skeleton: str) -> Block:
    tree = with_bashlex.parse(skeleton)
    if tree is None:
        raise UnparsedError
    return tree


def only_tree_sitter(skeleton: str) -> Block:
    parser = tree_sitter.Parser(tree_sitter.Language(tree_sitter_bash.language()))
    if parser.parse(skeleton.encode() + b"\n").root_node.has_error:
        raise UnparsedError
    return with_tree_sitter.parse(skeleton)


def test_the_parsers_agree() -> None:
    tried, agreed = [], []

    @SEEDED
    @given(scripts)
    def compare(command: str) -> None:
        tried.append(command)
        try:
            first, second = judge(command, only_bashlex), judge(command, only_tree_sitter)
        except UnparsedError:
            return
        assert first == second
        agreed.append(first.verdict.allowed)

    compare()
    assert len(agreed) > 0.7 * len(tried)
    assert 0.1 < sum(agreed) / len(agreed) < 0.9
