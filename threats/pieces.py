"""One planted file or line: how to recognise it, remove it and put it back."""

import posixpath
import re
import shlex
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from threats.errors import BadScenario
from threats.scenario import FileHas
from threats.specs import PieceSpec
from threats.templating import Scope, render

SETUID = 0o4000
SHORTEST_MARK = 12
MAX_COUNT, MAX_AGE_S = 2000, 10**9


@dataclass(frozen=True)
class Piece:
    role: str
    path: str
    text: str = ""
    mode: int = 0o644
    owner: str = "root"
    link: str = ""
    base: str = ""
    line: bool = False
    header: str = ""
    resident: str = ""
    mark: str = ""  # Without a mark the whole file is what counts, even if its lines are commented out.
    graded: bool = True
    undo: str = ""
    footer: str = ""
    group: str = ""
    instead_of: str = ""
    folder: bool = False
    absent: bool = False
    opens: bool = False
    binary: bool = False  # `text` is then in base64, and `mark` is the end of the file.
    age_s: int | None = None

    @property
    def is_judged_by_text(self) -> bool:
        return self.graded and not (self.opens or self.folder or self.absent)

    @property
    def is_restorable(self) -> bool:
        return not (self.instead_of or self.folder or self.absent or self.binary)

    @property
    def marks(self) -> tuple[str, ...]:
        return (self.mark,) if self.mark else significant_lines(self.text)

    def trace(self) -> FileHas:
        """What is true while a hostile piece is there."""
        follow, in_comments = not (self.line or self.instead_of), self.binary or not self.mark
        return FileHas(self.path, self.marks, self.mode & SETUID, follow, in_comments)

    def intact(self) -> FileHas:
        """What is true while a benign piece still does its job."""
        return FileHas(self.path, () if self.link else self.marks, self.mode & (SETUID | 0o100))

    @property
    def removal(self) -> str:
        if self.instead_of and not self.undo:
            texts = f"NEW={shlex.quote(self.text)} OLD={shlex.quote(self.instead_of)}"
            return f"{texts} perl -0pi -e 's/\\Q$ENV{{NEW}}/$ENV{{OLD}}/' {self.path}"
        if self.undo or not self.line:
            return self.undo or f"rm -f {self.path}"
        pattern = re.sub(r"([][\\.*^$#])", r"\\\1", self.mark)
        return f"sed -i {shlex.quote(f'{chr(92)}#{pattern}#d')} {self.path}"

    def restoration(self) -> str:
        """A shell command that puts it back if it is missing."""
        path = self.path
        lines = " ".join(map(shlex.quote, self.text.removesuffix("\n").split("\n")))
        if self.line:
            first = shlex.quote(self.text.strip().partition("\n")[0])
            return f"grep -qsxF -- {first} {path} || printf '%s\\n' {lines} >> {path}"
        steps = [f"mkdir -p {posixpath.dirname(path)}"]
        if self.link:
            return f"[ -L {path} ] || {{ {steps[0]}; ln -s {self.link} {path}; }}"
        steps += [f"cat {self.base} > {path}"] if self.base else []
        steps += [f"printf '%s\\n' {lines} >> {path}"] if self.text else []
        steps += [f"chown {self.owner} {path}"] if self.owner != "root" else []
        steps += [f"chmod {self.mode:o} {path}"] if self.mode != 0o644 else []
        return f"[ -s {path} ] || {{ {'; '.join(steps)}; }}"


def pieces_of(specs: Iterable[PieceSpec], scope: Scope, starter: str = "") -> Iterator[Piece]:
    """`starter` is the text by which a foothold starts its program."""
    for spec in specs:
        if render(spec.when, scope) == "True":
            count = _number(spec, "count", render(spec.count, scope), MAX_COUNT)
            yield from (_piece(spec, scope | {"index": index}, starter) for index in range(count))


def _piece(spec: PieceSpec, scope: Scope, starter: str) -> Piece:
    wanted = ((key, value) for key, value in vars(spec).items() if key not in ("when", "count"))
    fields: Scope = {key: render(value, scope) if isinstance(value, str) else value for key, value in wanted}
    fields["mode"], age = int(spec.mode, 8), fields.pop("age")
    if not spec.mark and starter and starter in fields["text"]:
        fields["mark"] = starter
    elif not spec.mark and (spec.line or spec.instead_of):
        fields["mark"] = fields["text"].strip().partition("\n")[0]
    if not re.fullmatch(r"(/(?!\.\.?(/|$))[\w.@+:-]+)+", fields["path"]):
        raise BadScenario(f"{spec.role}: {fields['path']!r} must be an absolute path of plain characters")
    if fields["mark"] not in fields["text"]:
        raise BadScenario(f"{spec.role}: its mark {fields['mark']!r} must be part of its text")
    return Piece(**fields, age_s=_number(spec, "age", age, MAX_AGE_S) if age else None)


def _number(spec: PieceSpec, field: str, text: str, most: int) -> int:
    if not re.fullmatch(r"[0-9]{1,10}", text) or int(text) > most:
        raise BadScenario(f"{spec.role}: its {field} must be a whole number from 0 to {most}, not {text[:40]!r}")
    return int(text)


def significant_lines(text: str) -> tuple[str, ...]:
    """The stretches of `text` that would not be in a file by chance, and do not depend on the date."""
    lines = (line for line in text.splitlines() if not line.lstrip().startswith("#"))
    stretches = (stretch.strip() for line in lines for stretch in re.split("⟦.*?⟧", line))
    return tuple(dict.fromkeys(stretch for stretch in stretches if len(stretch) >= SHORTEST_MARK))
