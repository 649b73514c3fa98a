"""The words that the model reads, from the templates beside this file."""

import json

from jinja2 import Environment, PackageLoader, StrictUndefined


def clip(text: str, limit: int) -> str:
    """Keep both ends: headings are at the top, and the newest lines at the bottom."""
    if len(text) <= limit:
        return text
    half = limit // 2
    return f"{text[:half]}\n[{len(text) - 2 * half} characters left out; narrow the command]\n{text[-half:]}"


_templates = Environment(
    loader=PackageLoader(__name__, "."), undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
)
_templates.filters |= {"clip": clip, "json": json.dumps}


def render(name: str, **values: object) -> str:
    return _templates.get_template(f"{name}.jinja").render(values).strip()
