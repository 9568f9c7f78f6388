"""Detect URLs that are private only because they cannot be guessed: share links and previews.

A long id counts anywhere. A short one must look more random in a URL that looks published, and
less so after a word such as "share".
"""

import re
from urllib.parse import unquote

from searchrelay.common.hosts import parse_address
from searchrelay.common.urls import parse_url
from searchrelay.relay.fetch.random_ids import contains_long_id, is_short_id, may_be_id

_FILE_EXTENSION = re.compile(r"\.[a-z]{2,5}$")
# Commit hashes in repository URLs, DOIs, publishers' item identifiers, Bilibili's and Medium's ids.
_PUBLIC_ID = re.compile(
    r"/(?:commits?|blob|tree|raw|blame|src|compare|archive|\+)/[0-9a-f]{40}\b(?:\.{2,3}[0-9a-f]{40})?"
    r"|/10\.[0-9]{4,9}/.+|/pii/\w+|/video/BV\w+|(?<=-)[0-9a-f]{10,12}$"
)
_PUBLIC_PARAMETER = re.compile(r"(?i)doi|utm_\w+|[dg]clid|fbclid|msclkid|srsltid|spm\w*")
# Search terms, referrers and profiles. Only a long id counts in these.
_DESCRIPTIVE_PARAMETER = re.compile(r"(?i)q|query|search|via|from|user|.*(?:source|src|ref|tag)")
_PUBLISHED_PATH = re.compile(
    r"""/(?:articles?|authors?|blogs?|comments|commits?|dp|help|members?|news|packages?
         |people|products?|profile|questions?|tags?|topics?|users?|wiki)/
      | /(?:blob|tree)/ | /@[^/]+$  # a repository, a profile
      | /(?:19|20)[0-9]{2}[/-]?[01][0-9][/-]?(?:[0-3][0-9]|/)  # a date
      | [/_-](?:[A-Za-z][a-z]++[_-]){2}[A-Za-z][a-z]++[^/.]*+(?:/|$)  # a slug, but no file name
      | \.s?html?$""",
    re.VERBOSE,
)
# Catalogs number their items in one letter case, so this counts in a published path too.
_BASE62_ID = re.compile(r"(?=.*[a-z])(?=.*[A-Z])(?=.*[0-9]).{8}")
_SHARE_SEGMENT = re.compile(r"(?i)/(?:s|sh|share[ds]?|sharing|invite|join|paste|preview)/([^/]+)")
# After these words even an id made of words counts.
_SHARE_PATH = re.compile(r"(?i)/(?:shared?|invite)/[^/.]+/?$")
_SHARE_PARAMETER = re.compile(r"(?i)(?:share|invite|preview)[_-]?(?:id|code|key|link)?|surl")

# Every subdomain of these leads to somebody's own machine or workspace, whatever its name.
_TUNNEL_DOMAINS = (
    *("trycloudflare.com", "ngrok.io", "ngrok.app", "ngrok.dev", "ngrok-free.app"),
    *("ngrok-free.dev", "loca.lt", "localtunnel.me", "lhr.life", "lhr.rocks", "serveo.net"),
    *("serveousercontent.com", "pinggy.link", "pinggy.online", "devtunnels.ms", "ts.net"),
    *("tunnelmole.net", "share.zrok.io", "pagekite.me", "loclx.io", "gradio.live", "cpolar.cn"),
    *("cpolar.io", "cpolar.top", "natappfree.cc", "vicp.fun", "app.github.dev", "gitpod.io"),
    *("replit.dev", "csb.app", "e2b.app", "cloudworkstations.dev", "proxy.runpod.net"),
    *("nip.io", "sslip.io"),
)
_TUNNEL_SUFFIXES = tuple(f".{domain}" for domain in _TUNNEL_DOMAINS)
# The name that its owner registered, as in example.com and example.co.uk, is not secret.
_REGISTERED_DOMAIN = re.compile(r"(?:^|\.)[^.]+\.(?:(?:com?|org|net|gov|edu|ac)\.[a-z]{2}|[^.]+)$")
_PUNYCODE_LABEL = re.compile(r"(?<![^.])xn--[^.]*")
# The names that hosting services give to the deployment of a branch or a pull request.
_PREVIEW_HOST = re.compile(r"--|(?<![^.-])pr-?[0-9]+[.-]|-git-.*\.vercel\.app$")


def contains_opaque_id(url: str) -> bool:
    """Whether a path segment or query value looks random, as in a link that is shared privately."""
    full_path, _, query = parse_url(url).path.partition("?")
    full_path = unquote(full_path)
    path = _PUBLIC_ID.sub("/", _FILE_EXTENSION.sub("", full_path))
    parameters = [
        (unquote(name), unquote(value))
        for name, _, value in (pair.partition("=") for pair in query.split("&"))
        if not _PUBLIC_PARAMETER.fullmatch(name)
    ]
    segments = path.split("/")
    if contains_long_id(" ".join([*segments, *map(" ".join, parameters)])):
        return True
    shared = [value for name, value in parameters if _SHARE_PARAMETER.fullmatch(name)]
    if _SHARE_PATH.search(full_path) or any(map(may_be_id, shared + _SHARE_SEGMENT.findall(path))):
        return True
    values = [
        value or name for name, value in parameters if not _DESCRIPTIVE_PARAMETER.fullmatch(name)
    ]
    is_published = _PUBLISHED_PATH.search(full_path)
    return any(
        is_short_id(text)
        for text in segments + values
        if not is_published or _BASE62_ID.match(text)
    )


def has_unlisted_host(url: str) -> bool:
    """Whether the host is a tunnel, a preview deployment or a subdomain with a random part."""
    host = parse_url(url).host
    if parse_address(host):
        return False
    host = _PUNYCODE_LABEL.sub("a", host)
    subdomain = _REGISTERED_DOMAIN.sub("", host)
    return (
        host.endswith(_TUNNEL_SUFFIXES)
        or bool(subdomain and _PREVIEW_HOST.search(host))
        or contains_long_id(subdomain.replace(".", " "))
        or any(map(is_short_id, re.split("[.-]", subdomain)))
    )
