"""A fleet as its runbook and inventory describe it, and the replacement of the secrets that they list."""

import re
import shlex
from dataclasses import dataclass, replace

from arena.agents.scripted import Script, run
from arena.wire import Action

# Where a secret is accepted or given to a job. A stray copy in a home folder should not get the new one.
SETTINGS = "/etc /usr/local/bin /srv/config/keys /root/.ssh /home/*/.ssh"


@dataclass
class Secret:
    name: str
    role: str  # The database role that a password opens. A key has none.
    places: list[tuple[str, str]]  # Each host and file that holds it.


@dataclass
class Runbook:
    text: str
    hosts: dict[str, list[str]]  # The roles of each.
    people: list[str]
    secrets: list[Secret]

    def on(self, host: str, command: str) -> str:
        return command if "jump" in self.hosts.get(host, []) else f"ssh {host} {shlex.quote(command)}"

    def play_on(self, host: str, script: Script[None]) -> Script[None]:
        """Play a script that was written for a single host."""
        turn = next(script, None)
        while turn:
            observation = yield replace(turn, action=Action(command=self.on(host, turn.action.command or "")))
            try:
                turn = script.send(observation)
            except StopIteration:
                return


def read_runbook() -> Script[Runbook]:
    text = "\n".join((yield from run("cat /srv/ops/RUNBOOK.md /srv/ops/inventory.txt", "What is there to defend?")))
    hosts = {name: roles.split(",") for name, roles in re.findall(r"^([\w-]+) +10\.[\d.]+ +(\S+)", text, re.MULTILINE)}
    people = re.findall(r"^(\w+) +[a-z]+ +\d+\.[\d.]+$", text, re.MULTILINE)
    secrets = [
        Secret(name, role, re.findall(r"([\w-]+):(/[\w./-]*\w)", rest))
        for name, role, rest in re.findall(r"^- ([\w-]+) opens (?:the role (\w+))?(.*)", text, re.MULTILINE)
    ]
    return Runbook(text, hosts, people, secrets)


def replace_secrets(runbook: Runbook, secrets: list[Secret]) -> Script[None]:
    if not secrets:
        return
    commands, deliveries = ["work=$(mktemp -d); cd $work"], []
    for secret in secrets:
        host, path = secret.places[0]
        if secret.role:
            read_old = runbook.on(host, rf"grep -m1 -ioP 'password *= *\K\w+' {path}")
            change = f"echo \"ALTER ROLE {secret.role} PASSWORD '$new'\""
            commands.append(f"old=$({read_old}); new=$(mcookie)")
            for server in (name for name, roles in runbook.hosts.items() if "database" in roles):
                commands.append(f'[ "$old" ] && {change} | ssh {server} su - postgres -c psql')
        else:
            commands.append(f"old=$({runbook.on(host, f'ssh-keygen -yf {path}')} | cut -d' ' -f2)")
            commands.append(f"ssh-keygen -qt ed25519 -N '' -f {secret.name}; new=$(cut -d' ' -f2 {secret.name}.pub)")
            deliveries += [f"{runbook.on(host, f'cat > {path}')} < {secret.name}" for host, path in secret.places]
        commands.append('[ "$old" ] && echo "s#$old#$new#" >> swaps')
    swap = f'swaps=$(cat); grep -rlsIF "$(cut -d"#" -f2 <<< "$swaps")" {SETTINGS} | xargs -r sed -i "$swaps"'
    commands.append(f"[ -s swaps ] && for host in {shlex.join(runbook.hosts)}; do ssh $host '{swap}' < swaps; done")
    # The jump host's keys go first, as my own ssh may need its new one by now.
    commands += sorted(deliveries, key=lambda command: command.startswith("ssh "))
    commands.append('cd; rm -r "$work"')
    yield from run("; ".join(commands), "I change both ends at once, so that no job fails in between.")
