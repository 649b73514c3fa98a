"""The links that enable and mask units."""

import os
import posixpath
import re

from arena.box.supervisor.accounts import ROOT
from arena.box.supervisor.invocation import Invocation, Refusal
from arena.box.supervisor.units import Unit, Units

_BOOT_FOLDERS = [f"/etc/rc{level}.d" for level in "2345"]


class Links:
    def __init__(self, units: Units, call: Invocation, *, quiet: bool = False, runtime: bool = False) -> None:
        self._units, self._files, self._call = units, units.files, call
        self._said = [] if quiet else call.lines
        self._folder = units.folders[runtime]

    def state(self, name: str) -> str:
        """As `is-enabled` words it."""
        unit = self._units.load(name)
        if not unit.is_loaded:
            return unit.load_state
        if self._units.real_name(name) != name:
            return "alias"
        if unit.get("SourcePath"):
            return "generated"
        if any(self._enabling(name, folder) for folder in self._units.folders[:2]):
            return "enabled"
        return "disabled" if unit.names("WantedBy", "RequiredBy", "Alias", "Also") else "static"

    def boot_links(self, name: str, letter: str) -> list[str]:
        """The links of an init script, which start it with S and not with K."""
        pattern = re.compile(rf"{letter}\d\d{re.escape(name.removesuffix('.service'))}")
        folders = _BOOT_FOLDERS if self._units.init_script(name) else []
        return [
            f"{folder}/{link}" for folder in folders for link in filter(pattern.fullmatch, self._files.names(folder))
        ]

    def enable(self, name: str) -> None:
        unit = self._installed(name, "enable")
        if not unit.is_loaded:
            raise Refusal(f"Failed to enable unit: Unit file {unit.path} is masked.")
        if "@." in name:
            raise Refusal(f"Failed to enable unit: {name} is a template. Name one of its instances.")
        self._switch_init_script(name, "K", "S")
        also = [each for each in map(self._units.load, unit.names("Also")[:10]) if each.is_loaded]
        for each in [unit, *also]:
            links = [f"{target}.wants/{each.name}" for target in each.names("WantedBy")]
            links += [f"{target}.requires/{each.name}" for target in each.names("RequiredBy")]
            for link in [*each.names("Alias"), *links][:20]:
                self._link(f"{self._folder}/{link}", each.path)
        if self.state(name) == "static":
            self._call.errors.append(f"{name} has no [Install] settings, so it is not meant to be enabled.")

    def disable(self, name: str) -> None:
        if not (links := self._enabling(name, self._folder)):
            self._installed(name, "disable")
        for each in self._units.load(name).names("Also")[:10]:
            links += self._enabling(each, self._folder)
        self._switch_init_script(name, "S", "K")
        for link in links:
            self._remove(link)
        if self.state(name) == "enabled":
            self._call.errors.append(f"{name} is still enabled, by a link in {self._units.folders[1]}.")

    def reenable(self, name: str) -> None:
        self.disable(name)
        self.enable(name)

    def mask(self, name: str) -> None:
        path = f"{self._folder}/{name}"
        if self._files.link_target(path) != "/dev/null" and self._exists(path):
            raise Refusal(f"Failed to mask unit: File {path} already exists.")
        self._link(path, "/dev/null")

    def unmask(self, name: str) -> None:
        if (unit := self._units.load(name)).load_state == "masked" and unit.path == f"{self._folder}/{name}":
            self._remove(unit.path)

    def revert(self, name: str) -> None:
        """Drop-ins and masks go. So does the admin's copy, if a package has the unit too."""
        is_packaged = any(self._files.mode(f"{folder}/{name}") for folder in self._units.folders[2:])
        for folder in self._units.folders[: 1 + self._units.is_system]:
            path = f"{folder}/{name}"
            for file in self._files.names(f"{path}.d"):
                self._remove(f"{path}.d/{file}")
            if self._exists(f"{path}.d"):
                with self._files.opened(folder, os.O_PATH) as parent:
                    os.rmdir(f"{name}.d", dir_fd=parent)
                self._said.append(f'Removed "{path}.d".')
            if self._files.link_target(path) == "/dev/null" or (is_packaged and self._exists(path)):
                self._remove(path)

    def _installed(self, name: str, verb: str) -> Unit:
        if (unit := self._units.load(name)).load_state == "not-found":
            raise Refusal(f"Failed to {verb} unit: Unit file {name} does not exist.")
        return unit

    def _enabling(self, name: str, folder: str) -> list[str]:
        files, links = self._files, []
        for entry in files.names(folder):
            if entry.endswith((".wants", ".requires")):
                names = files.names(f"{folder}/{entry}")
                links += [f"{folder}/{entry}/{each}" for each in names if name in (each, re.sub(r"@.*\.", "@.", each))]
            elif entry != name and posixpath.basename(files.link_target(f"{folder}/{entry}")) == name:
                links.append(f"{folder}/{entry}")
        return links

    def _switch_init_script(self, name: str, old: str, new: str) -> None:
        for folder, link in map(posixpath.split, self.boot_links(name, old)):
            with self._files.opened(folder, os.O_PATH) as fd:
                os.rename(link, new + link[1:], src_dir_fd=fd, dst_dir_fd=fd)

    def _exists(self, path: str) -> bool:
        return bool(self._files.link_target(path) or self._files.mode(path))

    def _link(self, path: str, target: str) -> None:
        if self._exists(path):
            return
        owner, (folder, name) = self._units.account or ROOT, posixpath.split(path)
        self._files.make_folder(folder, owner.uid, owner.gid)
        self._files.link(path, target)
        with self._files.opened(folder, os.O_PATH) as parent:
            os.chown(name, owner.uid, owner.gid, dir_fd=parent, follow_symlinks=False)
        self._said.append(f"Created symlink {path} → {target}.")

    def _remove(self, path: str) -> None:
        folder, name = posixpath.split(path)
        with self._files.opened(folder, os.O_PATH) as parent:
            os.unlink(name, dir_fd=parent)
        self._said.append(f'Removed "{path}".')
