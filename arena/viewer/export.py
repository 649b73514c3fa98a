"""The viewer as one file, which needs no server and makes no request."""

import base64
import gzip
import json
import secrets
from collections.abc import Iterator

from arena.errors import BadInput
from arena.viewer.documents import all_documents, encode
from arena.viewer.library import Contents
from arena.web.rendering import STATIC, content_policy, inlined, render_page

MAX_RUNS = 40  # Every pair's comparison is worked out in advance.
DOCUMENTS_PER_PARCEL = 25
MARK = "threat-arena report page"


def export_html(contents: Contents) -> Iterator[str]:
    if len(contents.runs) > MAX_RUNS:
        raise BadInput(
            f"One page holds at most {MAX_RUNS} runs, not {len(contents.runs)}. Name the files that you want."
        )
    nonce = secrets.token_urlsafe()
    licence = (STATIC / "vendor/chart.js/LICENSE.md").read_text("utf-8")
    page = render_page("benchmarks", inlined, nonce, policy=content_policy(nonce, "data:"), licence=licence)
    head, end, tail = page.rpartition("</body>")
    yield head.replace("<html", f"<!-- {MARK} -->\n<html", 1)
    parcel: dict[str, bytes] = {}
    for name, document in all_documents(contents):
        parcel[json.dumps(name)] = encode(document)
        if name[0] in ("index", "episodes") or len(parcel) == DOCUMENTS_PER_PARCEL:
            yield _wrap(parcel)
            parcel = {}
    yield _wrap(parcel) + end + tail


def _wrap(parcel: dict[str, bytes]) -> str:
    """Packed, so that the page is small, and in base64, so that nothing in a run can be taken for markup."""
    names = base64.b64encode(f"[{','.join(parcel)}]".encode()).decode()
    content = base64.b64encode(gzip.compress(b"\n".join(parcel.values()), 6, mtime=0)).decode()
    return f'<script type="application/gzip" data-names="{names}">{content}</script>\n'
