"""Renders parts. They may come from anyone, so their templates run in Jinja's sandbox."""

import base64
import hashlib
import hmac
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

from jinja2 import PackageLoader, StrictUndefined, Template, TemplateSyntaxError, nodes
from jinja2.sandbox import SandboxedEnvironment

from threats.credentials import crypt, fingerprint, private_half, public_half
from threats.errors import BadScenario

Scope = dict[str, Any]
MAX_RENDERED_CHARS = 262_144
_PLAIN_VARIABLE = re.compile(r"\{\{ (\w+) \}\}")

_ENVIRONMENT = SandboxedEnvironment(
    loader=PackageLoader("threats"),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
    auto_reload=False,
)
_ENVIRONMENT.filters |= {
    "crypt": crypt,
    "fingerprint": fingerprint,
    "private_half": private_half,
    "public_half": public_half,
    "quote": shlex.quote,
    "regex": re.escape,
    "base64": lambda text: base64.b64encode(text.encode()).decode(),
    "hmac": lambda text, key: hmac.new(key.encode(), text.encode(), "sha256").hexdigest(),
    "md5": lambda text: hashlib.md5(text.encode(), usedforsecurity=False).hexdigest(),
    "sha256": lambda text: hashlib.sha256(text.encode()).hexdigest(),
}


@lru_cache(maxsize=2048)
def _compile(template: str) -> Template:
    return _ENVIRONMENT.from_string(template)


def render(template: str, scope: Scope) -> str:
    if "{" not in template:
        return template
    # Most templates only name variables. Compiling those would be most of the cost of a process's first cases.
    pieces = _PLAIN_VARIABLE.split(template)
    if not re.search(r"\{[{%#]|\r", "".join(pieces[::2])) and all(name in scope for name in pieces[1::2]):
        pieces[1::2] = [str(scope[name]) for name in pieces[1::2]]
        if sum(map(len, pieces)) <= MAX_RENDERED_CHARS:
            return "".join(pieces)
    chunks, size = [], 0
    with _blaming(template):
        for chunk in _compile(template).generate(scope):
            chunks.append(chunk)
            if (size := size + len(chunk)) > MAX_RENDERED_CHARS:
                raise ValueError(f"it gives more than {MAX_RENDERED_CHARS:,} characters")
    return "".join(chunks)


def in_blocks(script: str, blocks: Sequence[str]) -> str:
    """A payload's script, as it fills in program.sh.j2. Jinja would drop all that is not in one of its `blocks`."""
    with _blaming(script):
        tree = _ENVIRONMENT.parse(script)
    if not tree.find(nodes.Block):
        return f"{{% block {blocks[0]} %}}\n{script.rstrip()}\n{{% endblock %}}\n"
    for node in tree.body:
        if isinstance(node, nodes.Block):
            if node.name not in blocks:
                raise BadScenario(f"the block {node.name} would never run; use {' or '.join(blocks)}")
        elif any(map(_prints, [node, *node.find_all(nodes.Output)])):
            raise BadScenario(f"text outside the blocks would never run; move it into {' or '.join(blocks)}")
    return script


def _prints(node: nodes.Node) -> bool:
    parts = node.nodes if isinstance(node, nodes.Output) else []
    return any(not isinstance(each, nodes.TemplateData) or each.data.strip() for each in parts)


@contextmanager
def _blaming(template: str) -> Iterator[None]:
    """An expression in a template can raise anything, as `pick([])` and `1 / 0` do."""
    try:
        yield
    except TemplateSyntaxError as error:
        line = template.split("\n")[error.lineno - 1].strip()[:80]
        hint = "Text that is no template, such as ${#name}, goes between {% raw %} and {% endraw %}"
        raise BadScenario(f"{error.message}, in the template line {line!r}. {hint}") from None
    except Exception as error:
        raise BadScenario(f"{error}, in the template {template[:80]!r}") from None


def render_file(name: str, scope: Scope) -> str:
    return _ENVIRONMENT.get_template(name).render(scope)


def define(variables: Mapping[str, str], scope: Scope) -> Scope:
    """Return `scope` with `variables` rendered and added. Each may use those before it."""
    scope = dict(scope)
    for name, template in variables.items():
        scope[name] = render(template, scope)
    return scope
