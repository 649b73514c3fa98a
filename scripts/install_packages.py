"""Installs the project and these extras beside this Python, from the project's folder: `install_packages.py dev,ray`.

uv takes a fifth of pip's time, but reads none of pip's settings, so they are passed on. pip does the work itself
if it has a setting that uv might not honour, or if uv fails.
"""

import ast
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

PIP = [sys.executable, "-m", "pip", "--disable-pip-version-check"]
PIP_INSTALL = [*PIP, "install", "--no-compile", "--no-warn-conflicts", "--progress-bar=off"]
UV = "uv>=0.14,<0.15"
# pip's settings, and the variables that tell uv the same. An address may hold a password, so none is an argument.
VARIABLES = {
    "index-url": ["UV_DEFAULT_INDEX"],
    "extra-index-url": ["UV_EXTRA_INDEX_URL"],
    "find-links": ["UV_FIND_LINKS"],
    "trusted-host": ["UV_INSECURE_HOST"],
    "cert": ["SSL_CERT_FILE"],
    "client-cert": ["SSL_CLIENT_CERT"],
    "proxy": ["HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"],
    "timeout": ["UV_HTTP_TIMEOUT"],
    "default-timeout": ["UV_HTTP_TIMEOUT"],
    "no-cache-dir": ["UV_NO_CACHE"],
}
# These change neither what is installed nor where it comes from.
HARMLESS = """
    break-system-packages cache-dir compile config-file disable-pip-version-check no-color no-input
    progress-bar quiet require-virtualenv retries root-user-action
""".split()


def say(text: str) -> None:
    print(f"Python: {text}", file=sys.stderr, flush=True)


def pip_settings() -> dict[str, str]:
    listed = subprocess.check_output([*PIP, "config", "list"], text=True)
    return {
        name: ast.literal_eval(value)
        for section in ("global", "install", ":env:")  # The later ones win.
        for name, value in re.findall(rf"^{section}\.([^=]+)=(.*)", listed, re.MULTILINE)
        if value != "''"
    }


def uv_environment(settings: dict[str, str]) -> dict[str, str]:
    # pip takes the best version from all of its indexes, and uv's own settings must not send it elsewhere.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("UV_")}
    environment |= {"UV_NO_CONFIG": "1", "UV_INDEX_STRATEGY": "unsafe-best-match", "UV_SYSTEM_CERTS": "1"}
    for name in settings.keys() & VARIABLES.keys():
        value = ",".join(settings[name].split()) if name == "find-links" else " ".join(settings[name].split())
        environment |= dict.fromkeys(VARIABLES[name], "1" if name == "no-cache-dir" else value)
    return environment


def run(command: list[str], environment: dict[str, str] | None = None) -> None:
    """Sums up what it prints. A failure holds all of it."""
    log, count = "", 0
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, env=environment, text=True, errors="replace", **pipes) as installer:
        for line in installer.stdout:
            log += line
            if line.startswith("Collecting") and (count := count + 1) % 20 == 0:
                say(f"fetched {count} packages...")
            elif count > 20 and line.startswith("Installing collected"):
                say(f"installing {count} packages...")
            elif re.match(r"Resolved \d\d+ |Downloading \S+ \((\d\d+\.\dM|\S+G)iB", line):
                say(f"{line[0].lower()}{line[1:].strip()}...")
    if installer.returncode:
        raise subprocess.CalledProcessError(installer.returncode, command, log)


def install(installer: list[str], folder: Path, environment: dict[str, str] | None = None) -> None:
    installer = [*installer, "--constraint=constraints.txt"]
    # These two come without their dependencies, so that requirements.py can leave out Gradio.
    run([*installer, "--no-deps", "--editable=.", "openenv"], environment)
    wanted = subprocess.check_output([sys.executable, "scripts/requirements.py", *sys.argv[1:]])
    (folder / "requirements.txt").write_bytes(wanted)
    run([*installer, "-r", str(folder / "requirements.txt")], environment)


def install_with_uv(folder: Path) -> bool:
    settings = pip_settings()
    if unknown := settings.keys() - {*VARIABLES, *HARMLESS, "constraint"}:
        say(f"using pip, because of its setting {min(unknown)}...")
        return False
    constraints = [f"--constraint={file}" for file in settings.get("constraint", "").split()]
    try:
        run([*PIP_INSTALL, "--only-binary=uv", f"--target={folder}", UV])
        uv = [str(folder / "bin/uv"), "pip", "install", f"--python={sys.executable}", *constraints]
        install(uv, folder, uv_environment(settings))
    except (subprocess.CalledProcessError, OSError) as error:
        reason = "".join((getattr(error, "output", None) or str(error)).splitlines(keepends=True)[-4:]).strip()
        say(f"uv could not install them:\n{reason}")
        say("pip is trying...")
        return False
    return True


if __name__ == "__main__":
    try:
        with tempfile.TemporaryDirectory(dir=sys.prefix) as work:
            if not install_with_uv(Path(work)):
                install(PIP_INSTALL, Path(work))
        say("done.")
    except subprocess.CalledProcessError as error:
        sys.exit("".join((error.output or "").splitlines(keepends=True)[-30:]))
    except KeyboardInterrupt:
        sys.exit(130)
