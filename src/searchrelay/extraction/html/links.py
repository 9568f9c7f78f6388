"""Resolution of link targets to absolute URLs with a safe scheme."""

import re
from urllib.parse import urljoin

from searchrelay.common.text import sanitize_text
from searchrelay.extraction.html.assembling import decode_protected_email
from searchrelay.markdown.escaping import escape_link_target
from searchrelay.types import limits

_SCHEME = re.compile(r"([^/?#:]*):")
_SAFE_SCHEMES = frozenset({"http", "https", "ftp", "mailto", "tel"})
_ORIGIN = re.compile(r"https?://[^/?#]+")
_PROTECTED_EMAIL_PATH = "/cdn-cgi/l/email-protection#"
_IGNORED_IN_URLS = re.compile(r"[\t\n\r]")


class LinkResolver:
    """Resolves the targets of one page. If `base` is None, relative targets stay relative."""

    def __init__(self, base: str | None) -> None:
        self._base = (base or "").partition("#")[0]
        self._fragment_prefix = f"{self._base}#"
        origin = _ORIGIN.match(self._base)
        self._origin = origin[0] if origin else ""
        self._joined_urls: dict[str, str] = {}
        self._markdown_urls: dict[str, str | None] = {"#": None}

    def resolve_url(self, target: str) -> str | None:
        """Return the absolute URL, or None if it is malformed, too long or has an unsafe scheme."""
        if not target.isprintable():
            target = _IGNORED_IN_URLS.sub("", sanitize_text(target))
        target = target.strip()
        if _PROTECTED_EMAIL_PATH in target:
            address = decode_protected_email(target.partition("#")[2])
            target = f"mailto:{sanitize_text(address)}" if address else target
        # urljoin is slow, and most targets do not need it.
        if target.startswith("#"):
            target = self._base + target
        elif target.startswith("/") and not target.startswith("//") and "/." not in target:
            target = self._origin + target
        elif not target.startswith(("https://", "http://")):
            path, separator, fragment = target.partition("#")
            if path not in self._joined_urls:
                try:
                    self._joined_urls[path] = urljoin(self._base, path)
                except ValueError:
                    return None
            target = self._joined_urls[path] + separator + fragment
        scheme = None if target.startswith("https:") else _SCHEME.match(target)
        if scheme and scheme[1].lower() not in _SAFE_SCHEMES:
            return None
        return target if 0 < len(target) <= limits.URL else None

    def is_same_page(self, url: str) -> bool:
        """Whether the absolute `url` is a fragment of this page."""
        return url.startswith(self._fragment_prefix)

    def resolve_for_markdown(self, target: str) -> str | None:
        """Return `resolve_url(target)`, escaped for the parentheses of a Markdown link."""
        if target not in self._markdown_urls:
            url = self.resolve_url(target)
            self._markdown_urls[target] = url and escape_link_target(url)
        return self._markdown_urls[target]
