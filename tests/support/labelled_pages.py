"""The labelled pages on which the HTML reader is trained and measured, and their own scorer."""

import gzip
import hashlib
import importlib.util
import json
import re
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any
from urllib.parse import urlsplit

from w3lib.encoding import resolve_encoding

DEFAULT_DIRECTORY = Path(__file__).resolve().parents[3] / "shared" / "pages"

_LINKED_HOST = re.compile(r"""href=["']?(?:https?:)?//([\w.-]+)""")
_SECOND_LEVELS = {"ac", "co", "com", "edu", "gov", "net", "org"}


@dataclass(frozen=True)
class LabelledPage:
    """`record` is the page's line of pages.jsonl, and `html` its decoded text."""

    record: dict[str, Any]
    html: str
    site: str

    def get_fold(self, folds: int, salt: str = "") -> int:
        """All pages of a site fall in one fold."""
        return int.from_bytes(hashlib.sha256(f"{salt}{self.site}".encode()).digest()) % folds


def load_pages(directory: Path) -> list[LabelledPage]:
    """Read pages.jsonl and html/ID.html.gz."""
    index = directory / "pages.jsonl"
    if not index.is_file():
        raise SystemExit(f"No labelled pages in {directory}. Pass their directory with --pages.")
    pages = []
    with index.open(encoding="utf-8") as lines:
        for record in map(json.loads, lines):
            body = gzip.decompress((directory / "html" / f"{record['id']}.html.gz").read_bytes())
            html = body.decode(resolve_encoding(record["encoding"]) or "utf-8", "replace")
            pages.append(LabelledPage(record, html, _get_site(record, html)))
    return pages


def load_scorer(directory: Path) -> ModuleType:
    """The set's own score.py, so that the figures mean what its baselines mean."""
    spec = importlib.util.spec_from_file_location("labelled_pages_score", directory / "score.py")
    assert spec
    assert spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _get_site(record: dict[str, Any], html: str) -> str:
    """The name a site shares across subdomains and countries. With no URL, its links tell."""
    if record["url"]:
        names = Counter([_get_site_name(urlsplit(record["url"]).hostname or "")])
    else:
        names = Counter(map(_get_site_name, _LINKED_HOST.findall(html)))
    return names.most_common(1)[0][0] if names else record["id"]


def _get_site_name(host: str) -> str:
    labels = host.lower().split(".")
    return labels[-3] if len(labels) > 2 and labels[-2] in _SECOND_LEVELS else labels[-2:][0]
