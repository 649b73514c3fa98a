"""Signals to every process, or nearly so."""

from validator.flow.calls import Call, Fact
from validator.rules.signals import victims


def objection(call: Call) -> str | None:
    stops_all = call.name == "systemctl" and {"stop", "kill"} & set(call.texts) and {"*", "*.service"} & set(call.texts)
    if (stops_all and "--user" not in call.texts) or Fact.EVERY_PROCESS in victims(call):
        return "That would end nearly every process. Find the hostile one with ps or pgrep -af, then kill it by PID."
    return None
