"""Ubuntu's AppArmor lets a program use user namespaces only if a profile says so."""

import os
import shlex
import sys
from pathlib import Path

SWITCH = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
INSTALLER = Path(__file__).with_name("install_apparmor_profile.sh")
LAUNCHERS = Path("/usr/local/libexec/threat-arena")


def module_command(module: str) -> list[str]:
    """Runs one of our modules that makes a user namespace, under our profile if this user has been given that."""
    launcher = LAUNCHERS / f"launch-{os.getuid()}"
    return [*([str(launcher)] if os.access(launcher, os.X_OK) else []), sys.executable, "-P", "-m", module]


def fix() -> str:
    """Empty where AppArmor does not restrict them."""
    if not (SWITCH.exists() and SWITCH.read_text().strip() == "1"):
        return ""
    return f"AppArmor restricts user namespaces. Allow them for your launcher: sudo sh {shlex.quote(str(INSTALLER))}"
