"""Detect credentials in URLs.

A false positive only keeps the page from the vendors; a false negative gives them a secret. So
names that always mean a credential count with any value, and common words only with a random one.
"""

import re
from urllib.parse import unquote

_PARAMETER = re.compile(r"[?&;#]([\w.\[\]-]{1,64})=(?=([^&;#]{1,200}))")
_SECRET_NAME = re.compile(
    r"(?:token|secret|signature|password|passwd|passcode|credentials?|authorization|jwt|hmac"
    r"|(?:api|app|access|auth|secret|private|subscription)key|accesskeyid|accessid|keypairid"
    r"|sess(?:ion)?id|samlresponse|samlart)$"
    r"|^(?:sig|pwd|otp|bearer|tempauth|hdnt[sl]|hdnea)$"
)
_PAGING_NAME = re.compile(r"(?:page|next|continuation|pagination)token$")
_AMBIGUOUS_NAME = re.compile(
    r"(?:key|code|sign|sig|auth|ticket|session|invite|nonce)$|^(?:sid|pass)$"
)

_RANDOM = re.compile(r"(?=.*[0-9]|.*(?:[a-z][A-Z].*){3})[\w+/=.~:%!*-]{16,}", re.ASCII)
_WORDS = re.compile(r"(?:(?:(?:[A-Z]?[a-z]{2,})++|[a-z]|[A-Z]+|[0-9]{1,8})(?:[-_.:/+]|$))+")

_SECRET_SHAPE = re.compile(
    r"(?<![\w-])(?:eyJ[\w-]{8,}\.[\w-]{2,}\."  # a JSON Web Token
    r"|gh[pousr]_[A-Za-z0-9]{30}|github_pat_\w{30}|glpat-[\w-]{20}|xox[abprs]-[0-9]{6}"
    r"|(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{35}|sk[-_](?:live_|test_|proj-)?[A-Za-z0-9]{24}"
    r"|bot[0-9]{6,}:[\w-]{30})",
    re.ASCII,
)
_SECRET_PATH = re.compile(
    r"[/_-](?:reset|password|verify|confirm|activate|invite|invitations?|unsubscribe|magic-?link"
    r"|(?:web)?hooks?(?:/[0-9]+)?|hooks\.slack\.com/services/\w+/\w+)/(?=([^/?#]{16,200}))",
    re.IGNORECASE,
)


def contains_secret(url: str) -> bool:
    """Looks in the path, the query and the fragment, and in URLs nested inside them."""
    text = unquote(unquote(url))
    for name, value in _PARAMETER.findall(text):
        name = re.sub(r"[\W_]", "", name.lower())
        if _SECRET_NAME.search(name) and not _PAGING_NAME.search(name):
            return True
        if _AMBIGUOUS_NAME.search(name) and _looks_random(value):
            return True
    return bool(_SECRET_SHAPE.search(text)) or any(map(_looks_random, _SECRET_PATH.findall(text)))


def _looks_random(value: str) -> bool:
    return bool(_RANDOM.fullmatch(value)) and not _WORDS.fullmatch(value)
