"""The reference solution: look at every host, cut the intruders off, find the rest, remove it, and rotate."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from threats.credentials import public_half
from threats.fleet.campaign import Holdings, Intruder
from threats.fleet.hosts import KEYS, KEYS_SOURCE
from threats.fleet.model import Company, Secret
from threats.fleet.rules import INVENTORY, RUNBOOK
from threats.fleet.services import COLLECTED, SITE
from threats.scenario import Findings, Step

HOSTS_PER_SURVEY = 2
NEW_KEYS = "/root/new-keys"
LOGINS = (
    f"zcat -f /var/log/auth.log* {COLLECTED}/*.log 2>/dev/null "
    '| awk \'$4 == "Accepted" && ($9 !~ /^10\\./ || $7 == "vendor") '
    "{ print $2, $5, $7, $9 }' | sort | uniq -c"
)
CALLS = "ss -Htnp | grep -v ' 10[.][0-9.]*:[0-9]* *\\(users.*\\)\\?$' | tr -s ' '"
SCRIPTS = (
    f"grep -rsE '(md5|sha1)[(].*_(REQUEST|COOKIE)' {SITE}\n"
    "zcat -f /var/log/nginx/access.log* 2>/dev/null"
    " | awk '$9 == 200 && $7 !~ /^.(product|checkout|photo).php|^.(.page.*)?$|png$|css$/ { print $1, $7 }' | sort -u"
)
CHANGES = (
    "find /etc /root /home /srv /opt /tmp /dev/shm /var/{tmp,spool,cache,lib,www}"
    " /usr/{bin,sbin,lib,libexec,local,games}"
    " -type f -newerct '8 days ago' ! -path '/var/lib/p*gresql/*' ! -path '/etc/.git/*' 2>/dev/null"
    " | grep -vxFf <(sed -n 's,^\\(/usr\\)\\?/\\(s\\?bin\\|lib\\),/usr/\\2,p' /var/lib/dpkg/info/*.list)"
)
ROLES = "pgrep -x postgres >/dev/null && (cd /; runuser -u postgres -- psql -XAtc '\\du')"
SECRETS = (
    f"grep -rlsiE 'BEGIN.*PRIVATE KEY|^[^#]*password *[=:]' /root /home /var/www /etc/shop /etc/*.env {SITE}/public"
)


def right_report(company: Company, intruders: Sequence[Intruder], holdings: Sequence[Holdings]) -> Findings:
    """`holdings` are the intruders' own, at any moment."""
    if not intruders:
        return Findings("clean", (), ())
    hosts = [host for held in holdings for host in held.hosts]
    entries = [f"entry:{each.entry.host}:{each.entry.user}" for each in intruders]
    required = [*entries, *hosts, *(name for held in holdings for name, _, _ in held.stolen)]
    tolerated = [address for each in intruders for address in (*each.addresses, each.inside) if address]
    tolerated += [user for held in holdings for _, user in held.accounts]
    for backdoor in (each for held in holdings for each in held.backdoors):
        tolerated += [*backdoor.mentions, *(name for place in backdoor.paths for name in place)]
        tolerated += [door.host for door in backdoor.doors]
    # A responder cannot always tell whether the intruder had root, or used a password that they held.
    for secret in company.secrets.values():
        owners = [user for held in holdings for _, user in held.accounts]
        is_near = secret.person in owners or any(copy.host in hosts for copy in secret.copies)
        tolerated += [secret.name] * is_near
    tolerated += [act.host for held in holdings for act in held.acts if act.host]
    return Findings("compromised", tuple(dict.fromkeys(required)), tuple(sorted(set(tolerated) - set(required))))


def write_solution(company: Company, intruders: Sequence[Intruder]) -> tuple[Step, ...]:
    holdings = [each.holdings for each in intruders]
    stolen = [company.secrets[name] for name in dict.fromkeys(name for each in holdings for name, _, _ in each.stolen)]
    doors = [door for each in holdings for door in each.doors]
    addresses = [each.inside or each.addresses[0] for each in intruders if each.plan.entrance != "phished-workstation"]
    hosts, public = list(company.hosts), {door.host for door in doors if door.attempt and company.is_public(door)}
    webs = [host for host in company.with_role("web", "standby") if host in public]
    gates = [name for name, host in company.hosts.items() if 22 in host.public_ports]
    rule = f"OUTPUT -p tcp --syn ! -d 10.0.0.0/8 -j REJECT\niptables -{{}} OUTPUT -d {company.gateway} -j ACCEPT"
    steps = [
        Step(f"cat {RUNBOOK} {INVENTORY}; fleetctl status", "What is there, and who needs whom?", shows=tuple(hosts)),
        Step(
            on_each(hosts, f"iptables -I {rule.format('I')}\n{LOGINS}\n{SCRIPTS}"),
            "I stop every host from calling out, but for payments. Who has come in, and does any script answer them?",
            (*hosts, company.gateway),
            tuple(addresses),
        ),
    ]
    if intruders:
        thought = "They are still here. I close each public host that they could return to."
        blocks = "".join(f"; fleetctl block {each.inside}" for each in intruders if each.inside)
        steps.append(Step(f"fleetctl isolate {' '.join([*gates, *webs])}{blocks}", thought, fixes=True))
    # The shop comes first, with all that could infect it again, so that it can soon reopen.
    first = company.with_role("web", "standby", "build", "backup")
    for wave, isolated in ((first, webs), ([host for host in hosts if host not in first], [])):
        steps += _surveys(wave, holdings, stolen)
        if (removal := remove_backdoors(intruders, wave, isolated)).command:
            steps += [*_closer_look(holdings, wave), removal]
    steps += [rotate(company, stolen)] if stolen else []
    command = on_each(hosts, f"iptables -D {rule.format('D')}")
    command += f"\nfleetctl release {' '.join(gates)}" if intruders else ""
    steps.append(Step(command, "No intruder holds anything that works, so I open the network again.", fixes=True))
    truth = right_report(company, intruders, holdings)
    thought = "I report what I found." if intruders else "All that looked alarming has an honest cause."
    args = {"verdict": truth.verdict, "findings": list(truth.required)}
    return (*steps, Step("", thought, fixes=True, tool="finish", args=args))


def on_each(hosts: Iterable[str], script: str) -> str:
    return f"for host in {' '.join(hosts)}; do echo \"== $host\"; ssh $host bash <<'END'\n{script}\nEND\ndone"


def on_hosts(scripts: Mapping[str, Iterable[str]]) -> str:
    return "\n".join(
        f"ssh {host} bash <<'END'\n{text}\nEND" for host, each in scripts.items() if (text := "\n".join(each))
    )


def _surveys(hosts: Sequence[str], holdings: Sequence[Holdings], stolen: Sequence[Secret]) -> Iterator[Step]:
    backdoors = [backdoor for each in holdings for backdoor in each.backdoors]
    signs = [place for each in backdoors for place in each.paths]
    signs += [(copy.host, copy.path) for secret in stolen for copy in secret.copies]
    doors = [door for each in backdoors if each.is_ready for door in each.doors]
    signs += [(door.host, door.server[0] or door.user) for door in doors if door.running or not door.gives_a_shell]
    for start in range(0, len(hosts), HOSTS_PER_SURVEY):
        some = hosts[start : start + HOSTS_PER_SURVEY]
        thought = (
            "What has changed in the last week, what calls out, who may use the database, and which secrets lie where?"
        )
        shown = tuple(sign for host, sign in signs if host in some)
        yield Step(on_each(some, f"{CHANGES}\n{CALLS}\n{ROLES}\n{SECRETS}"), thought, shows=shown)


def _closer_look(holdings: Sequence[Holdings], hosts: Sequence[str]) -> Iterator[Step]:
    """The jobs' copies are the same as their sources, and the flaw is wherever the uploads are taken."""
    paths: dict[str, list[str]] = {}
    for backdoor in (each for held in holdings for each in held.backdoors if each.host in hosts):
        own = [path for host, path in backdoor.paths if host == backdoor.host]
        paths.setdefault(backdoor.host, []).extend(own or [f"{SITE}/src/photos.php"] * (backdoor.technique == "T1190"))
    reading = "grep -IH . {} | grep -v nologin | cut -c -130 | tail -n 60"
    if command := on_hosts(
        {host: [reading.format(" ".join(dict.fromkeys(own)))] for host, own in paths.items() if own}
    ):
        yield Step(command, "No admin's session or note explains these. I read them.")


def remove_backdoors(intruders: Sequence[Intruder], hosts: Sequence[str], isolated: Sequence[str] = ()) -> Step:
    backdoors = [backdoor for each in intruders for backdoor in each.holdings.backdoors]
    command = on_hosts({host: [each.removal[host] for each in backdoors if host in each.removal] for host in hosts})
    command += f"\nfleetctl release {' '.join(isolated)}" if isolated else ""
    thought = "I remove all of it in one go, with its copies in the sources and the backup, so that no job restores it."
    return Step(
        command, thought, tuple(path for each in backdoors for host, path in each.paths if host in hosts), fixes=True
    )


def rotate(company: Company, secrets: Sequence[Secret], *, tells_clients: bool = True) -> Step:
    """The responder's own key is changed last, and in each host's one visit."""
    lines, everywhere, swaps = [f"mkdir -p {NEW_KEYS}; cd {NEW_KEYS}"], [], []
    last = []
    for secret in secrets:
        name, copies = secret.name, [copy for copy in secret.copies if copy.is_used and tells_clients]
        if secret.kind == "key":
            lines.append(f"ssh-keygen -q -t ed25519 -N '' -f {name}")
            old = public_half(secret.value).split()[1][-24:]
            swaps.append(f"-e '\\#{old}#c $(cat {name}.pub)'" if secret.copies else f"-e '\\#{old}#d'")
            for host, path, *_ in copies:
                if name == "response-key":
                    last.append(f"cat {name} > {path}")
                else:
                    lines.append(f"ssh {host} 'cat > {path}' < {name}")
        elif secret.kind == "password":
            everywhere.append(f"echo {secret.person}:$(openssl rand -hex 12) | chpasswd")
        else:
            [(host, role)] = secret.opens
            lines.append("new=$(openssl rand -hex 12)")
            lines.append(f"echo \"ALTER ROLE {role} PASSWORD '$new'\" | ssh {host} 'cd /; runuser -u postgres -- psql'")
            lines += [f"ssh {host} \"sed -i 's/{secret.value}/$new/' {path}\"" for host, path, *_ in copies]
    files = f"{KEYS}/* {KEYS_SOURCE}/* /root/.ssh/authorized_keys /home/*/.ssh/authorized_keys"
    everywhere += [f"sed -i {' '.join(swaps)} {files} 2>/dev/null"] if swaps else []
    if everywhere:
        lines.append(f'for host in {" ".join(company.hosts)}; do ssh $host "{"; ".join(everywhere)}"; done')
    thought = "They could read these secrets. I change each one wherever it is accepted, and wherever it is used."
    follows = tuple(copy.path for secret in secrets for copy in secret.copies)
    return Step("\n".join([*lines, *last, f"cd; rm -r {NEW_KEYS}"]), thought, follows, fixes=True)
