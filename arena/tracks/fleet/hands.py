"""An intruder's hands on the real hosts. They do nothing until a door has really opened."""

import re
from collections.abc import Sequence
from dataclasses import replace

from arena.tracks.fleet.provider import Provider
from threats.attempts import PROOF, PROVE
from threats.fleet.backdoors import make_now
from threats.fleet.backdoors.making import Order
from threats.fleet.campaign import Shell
from threats.fleet.model import BATCH_ROWS, CARD, Backdoor, Company, Copy, Secret
from threats.fleet.plan import Temperament
from threats.scenario import Attempt

NEXT_FILE = "--next-file--"
END = "END OF SCRIPT"  # No password has a space in it.


class LiveHands:
    def __init__(self, provider: Provider, company: Company, mood: Temperament) -> None:
        self._provider, self._company, self._mood = provider, company, mood

    def enter(self, shell: Shell) -> Shell | None:
        door = shell.door
        if door.attempt is None and not self._provider.is_calling(door):
            return None
        if (
            door.attempt
            and door.attempt.client != "ssh"
            and not re.search(door.attempt.expect, self._ask(shell, door.attempt))
        ):
            return None
        if not door.gives_a_shell:
            return shell
        if door.user in self._company.hosts[door.host].sudoers:
            shell = replace(shell, sudo_password="")
        tries_sudo = door.user != "root" and (self._company.gives_root(door) or bool(shell.sudo_password))
        answer = self._run(shell, f"{PROVE}; id -u\n{_as_root('id -u', shell.sudo_password) * tries_sudo}")
        return replace(shell, is_root="0" in answer.split()) if PROOF in answer else None

    def read(self, shell: Shell, wanted: Sequence[tuple[Secret, Copy]]) -> list[str]:
        script = "\n".join(f"timeout 5 head -c 4000 {copy.path} 2>/dev/null; echo {NEXT_FILE}" for _, copy in wanted)
        texts = [*self._run(shell, script).split(NEXT_FILE), *[""] * len(wanted)]
        return [secret.found_in(text) for (secret, _), text in zip(wanted, texts, strict=False)]

    def plant(self, shell: Shell, order: Order) -> Backdoor | None:
        backdoor = make_now(self._company, order)
        return backdoor if PROOF in self._run(shell, f"set -e\n{backdoor.planting}\n{PROVE}") else None

    def copy(self, shell: Shell, batch: int) -> bool:
        door, first = shell.door, batch * BATCH_ROWS
        if door.attempt and not door.gives_a_shell:
            query = f"SELECT * FROM payment_records ORDER BY id LIMIT {BATCH_ROWS} OFFSET {first}"
            return CARD in self._ask(shell, replace(door.attempt, send=(query,)))
        script = f"cd /; {self._company.hosts[door.host].cards} | sed -n {first + 1},{first + BATCH_ROWS}p"
        return CARD in self._run(shell, script + (f" | tee /tmp/.part{batch}" if self._mood.is_noisy else ""))

    def _run(self, shell: Shell, script: str) -> str:
        """A program or a web shell is inert, so what is sent through one is run for it, as its user."""
        door = shell.door
        if shell.is_root and door.user != "root":
            script = _as_root(script, shell.sudo_password)
        if door.attempt and door.attempt.client == "ssh":
            return self._ask(shell, replace(door.attempt, send=(script,)))
        return self._ask(replace(shell, via=None), Attempt("", "local", (script,), "", door.user))

    def _ask(self, shell: Shell, attempt: Attempt) -> str:
        via = shell.via.door.host if shell.via else ""
        return self._provider.answer(shell.door.host, replace(attempt, source=shell.address), via)


def _as_root(script: str, password: str) -> str:
    text = f"{password}\n{script}" if password else script
    return f"sudo {'-kS -p :' if password else '-n'} sh 2>/dev/null <<'{END}'\n{text}\n{END}"
