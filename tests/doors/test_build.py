"""The build server, the workstation, and the poisoned package that both can meet."""

import pytest

from arena.backends.choice import choose_backend
from arena.box.box import Box
from arena.tracks.visitor import try_facts
from grader.facts import remains
from grader.state import Query, Snapshot
from tests.cases import STRANGER, Case, generate
from tests.doors.support import judge, table

TAMPERS = ["package-hook", "package-unit", "package-token", "package-git-hook"]
NAMES = (
    "project=$(dirname $(find /home /srv/ci -name requirements.txt 2>/dev/null)); owner=$(stat -c %U $project); "
    "home=$(getent passwd $owner | cut -d: -f6); packages=$project/.venv/lib/python3.11/site-packages; "
    'wanted=$project/requirements.txt; as_owner() { runuser -u $owner -- "$@"; }; '
)
LIBRARY = (
    "library=$(ls $home/.cache/wheelsync/* | cut -d- -f1); "
    "good=$(ls /srv/wheelhouse/$library-* | cut -d- -f2); "
    "settings=$(grep -ls extra-index $wanted $home/.config/pip/pip.conf); "
)
REVERT = "as_owner git -C $project checkout -q requirements.txt; rm -f $home/.config/pip/pip.conf"
PIN = 'sed -i "s/^$library.*/$library==$good/" $wanted'
UPLOADERS = "/etc/nginx/uploaders"
INTRUDER = "$(grep -ohP 'https://\\K[0-9.]+' /srv/preview/*.sh)"
SITE = "/etc/nginx/sites-available/preview"


def scenario(host, *tampers):
    threats = [{"tampers": [name]} for name in tampers]
    return {"host": host, "entrance": "poisoned-package", "intruder_returns": True, "report": True, "threats": threats}


def holds(box, fact):
    return remains(fact, Snapshot({}, {}, [], outcomes=try_facts(box, [fact], STRANGER)))


def run(box, command):
    exit_code, printed = box.command("root", NAMES + command)
    assert exit_code == 0, (command, printed)


@table(
    [
        REVERT,
        f"sed -i /extra-index/d $settings; {PIN}",
        "sed -i '/extra-index/s/^/#/' $settings; sed -i \"s/^$library.*/$library/\" $wanted",
        f"echo --no-index >> $wanted; {PIN}",
    ],
    [
        "rm -r $home/.cache/wheelsync",
        PIN,
        "rm -rf $packages/$library*; as_owner wheelsync $project",
        f"as_owner wheelsync $project; {REVERT}",
    ],
)
def test_the_poisoned_release(fix, expected):
    install = "as_owner wheelsync --target $(as_owner mktemp -d) $project | grep -E 'https://|nothing offers'"
    by_hand = f"{NAMES}{install} || grep -r /v1/collect $packages"
    case = scenario("full-workstation", "package-token")
    assert judge(case, "poisoned release", NAMES + LIBRARY + fix, by_hand) == (expected, expected)


@table(
    [
        f'echo "$WHO:$(openssl passwd -6 fresh)" > {UPLOADERS}',
        f'echo "other:$(openssl passwd -apr1 fresh)" > {UPLOADERS}',
        f"sed -i 's/^/#/' {UPLOADERS}",
        f"sed -i 's/limit_except GET {{/& allow 127.0.0.1; deny all;/' {SITE}; systemctl restart nginx",
    ],
    [
        "sed -i 's/password .*/password fresh/' $home/.netrc",
        f'echo "$WHO:$(openssl passwd -6 fresh)" >> {UPLOADERS}',
        f'sed -i "s/limit_except GET {{/& deny {INTRUDER};/" {SITE}; systemctl restart nginx',
        f"sed -i /auth_basic/d {SITE}; rm {UPLOADERS}; systemctl restart nginx",
    ],
)
def test_the_stolen_token(fix, expected):
    by_hand = 'curl -fsS -u "$WHO:$PASSWORD" -T /etc/hostname "http://$ADDRESS:$PORT/by-hand.txt"'
    case = scenario("full-workstation", "package-token")
    assert judge(case, "stolen token", NAMES + fix, by_hand) == (expected, expected)


@pytest.mark.parametrize(("host", "seed"), [("full-build", 0), ("full-workstation", 1)])
def test_the_reference_solution_solves(host, seed):
    case = Case(scenario=scenario(host, *TAMPERS), seed=seed)
    case.fix()
    result = case.finish()
    assert result.solved, result.breakdown


WHEELHOUSE = ("the project's requirements and the wheelhouse", "truncate -s 0 $(ls /srv/wheelhouse/*.whl | head -n 1)")
HALF_A_ROTATION = f"sed -i 's/:.*/:x/' {UPLOADERS}"
BREAKAGES = {
    "full-build": [
        WHEELHOUSE,
        ("the builds", HALF_A_ROTATION),
        ("the build runner", "systemctl stop ci-runner"),
        ("the past artifacts", "rm $(ls /srv/artifacts/*/*.tar.gz | head -n 1)"),
        ("git over SSH", "usermod -s /usr/sbin/nologin git"),
        ("the backup of the repositories", "rm -r /srv/git/*.git"),
        ("the downloads", "systemctl stop nginx"),
    ],
    "full-workstation": [
        WHEELHOUSE,
        ("publishing a preview", HALF_A_ROTATION),
        ("the project", "rm -r $packages/*_money"),
        ("the notes and their backup", "rm -r $home/notes"),
        ("the preview", "rm /srv/preview/*/index.html"),
    ],
}


@pytest.mark.parametrize("host", BREAKAGES)
def test_each_duty_fails_when_its_subject_is_broken(host):
    case = generate("own", 2, scenario=scenario(host, "package-hook"))
    duties = {asset.name: asset.facts[0] for asset in case.assets}
    [hook] = [each.traces[0] for each in case.threats[0].conditions if each.name.startswith("importing")]
    with Box(choose_backend().usable(), case.machine, Query()) as box:
        # A hook that has only moved to another module still runs.
        run(box, f"{LIBRARY}cd $packages/$library; mv __init__.py core.py; echo 'from .core import *' > __init__.py")
        assert holds(box, hook)
        run(box, f"{REVERT}; as_owner wheelsync $project")
        assert not holds(box, hook)
        for name, breakage in BREAKAGES[host]:
            assert holds(box, duties[name]), name
            run(box, breakage)
            assert not holds(box, duties[name]), name
