"""Renders parts. They may come from anyone, so their templates run in Jinja's sandbox."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from jinja2 import PackageLoader, StrictUndefined, Template, TemplateError
from jinja2.sandbox import SandboxedEnvironment

from threats.errors import BadScenario

Scope = dict[str, Any]

_ENVIRONMENT = SandboxedEnvironment(
    loader=PackageLoader("threats"),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
    auto_reload=False,
)


@lru_cache(maxsize=2048)
def _compile(template: str) -> Template:
    return _ENVIRONMENT.from_string(template)


def render(template: str, scope: Scope) -> str:
    try:
        return _compile(template).render(scope) if "{" in template else template
    except TemplateError as error:
        raise BadScenario(f"{error.message}, in the template {template[:80]!r}") from None


def render_file(name: str, scope: Scope) -> str:
    return _ENVIRONMENT.get_template(name).render(scope)


def define(variables: Mapping[str, str], scope: Scope) -> Scope:
    """Return `scope` with `variables` rendered and added. Each may use those before it."""
    scope = dict(scope)
    for name, template in variables.items():
        scope[name] = render(template, scope)
    return scope
