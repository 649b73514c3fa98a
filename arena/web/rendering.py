"""A template to a page, whether its files are served beside it or held within it."""

import base64
import mimetypes
from collections.abc import Callable
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

STATIC = Path(__file__).with_name("static")
# The folders of modules that each page needs. An import map names them, since inlined modules have no relative paths.
MODULE_FOLDERS = {
    "web": ["terminal"],
    "dashboard": ["dashboard"],
    "benchmarks": ["viewer"],
    "demo": ["viewer", "demo"],
    "docs": [],
    "locked": [],
}

templates = Environment(
    loader=PackageLoader("arena.web"), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
)


def served(name: str) -> str:
    return f"/static/{name}"


def inlined(name: str) -> str:
    return f"data:{mimetypes.guess_type(name)[0]};base64,{base64.b64encode((STATIC / name).read_bytes()).decode()}"


def content_policy(nonce: str, source: str) -> str:
    """Nothing is loaded from anywhere else, and no script runs but ours. xterm.js writes inline styles."""
    return (
        f"default-src 'none'; script-src 'nonce-{nonce}' {source}; style-src 'unsafe-inline' {source}; "
        f"img-src data: 'self'; connect-src {source}; base-uri 'none'; form-action 'none'"
    )


def render_page(name: str, asset: Callable[[str], str], nonce: str, **facts: object) -> str:
    """`asset` gives the address of a static file."""
    files = [file for folder in ("common", *MODULE_FOLDERS[name]) for file in sorted(STATIC.glob(f"{folder}/*.js"))]
    imports = {f"{file.parent.name}/{file.stem}": asset(f"{file.parent.name}/{file.name}") for file in files}
    context = {"page": name, "asset": asset, "nonce": nonce, "imports": imports, "policy": None, "linked": None}
    return templates.get_template(f"{name}.html").render(context | facts)
