"""Argument validation. Each function returns the normal form or raises `invalid`."""

import re
from collections.abc import Iterable
from urllib.parse import urlsplit
lazy from difflib import get_close_matches

from searchrelay.common import iso_codes
from searchrelay.common.hosts import canonicalize_host
from searchrelay.common.text import format_single_line, sanitize_text
from searchrelay.types import limits
from searchrelay.types.errors import RelayError

_LANGUAGE = re.compile(r"([a-z]{2,3})(-[a-z0-9]{2,8}){0,2}")


def suggest_name(name: str, valid: Iterable[str]) -> str:
    """A suggestion to append to a message, or "" when nothing comes close."""
    close = get_close_matches(name[:100].lower(), list(valid), n=1, cutoff=0.5)
    return f' Did you mean "{close[0]}"?' if close else ""


def validate_text(name: str, value: object) -> str:
    """Words on one line, at most as long as a query."""
    if not isinstance(value, str):
        raise RelayError("invalid", f"{name} must be a string, not {type(value).__name__}.")
    if len(value) > limits.QUERY:
        raise RelayError(
            "invalid",
            f"{name} has {len(value):,} characters; the limit is {limits.QUERY:,}.",
        )
    words = " ".join(sanitize_text(" ".join(value.split())).split())
    if not words:
        raise RelayError("invalid", f"{name} is empty.", hint="Give at least one word.")
    return words


def validate_integer(name: str, value: object, minimum: int, maximum: int | None = None) -> int:
    if type(value) is not int or value < minimum or (maximum is not None and value > maximum):
        span = f"{minimum} or more" if maximum is None else f"from {minimum} to {maximum:,}"
        actual = (
            format_single_line(repr(value), 40)
            if isinstance(value, int | float)
            else type(value).__name__
        )
        raise RelayError("invalid", f"{name} must be an integer, {span}; received {actual}.")
    return value


def validate_choice[Choice: str](name: str, value: object, valid: Iterable[Choice]) -> Choice:
    text = validate_text(name, value).lower()
    for word in (words := list(valid)):
        if word == text:
            return word
    raise make_value_error(name, text, f"Use one of: {', '.join(words)}.")


def validate_region(value: object) -> str:
    code = validate_text("region", value).lower()
    if code not in iso_codes.COUNTRIES and code not in ("uk", "intl"):
        raise make_value_error(
            "region", code, 'Use a two-letter country code such as "cn", or "intl".'
        )
    return "gb" if code == "uk" else code


def validate_language(value: object) -> str:
    tag = validate_text("language", value).lower().replace("_", "-")
    match = _LANGUAGE.fullmatch(tag)
    if not match or (len(match[1]) == 2 and match[1] not in iso_codes.LANGUAGES):
        raise make_value_error("language", tag, 'Use a language tag such as "en" or "zh-CN".')
    return tag


def split_items(text: str) -> list[str]:
    """Split at spaces and at English or Chinese list separators."""
    return re.findall(r"[^\s,;，；、]+", text)


def validate_sites(values: object) -> tuple[str, ...]:
    """Host names, from one or several strings that may each hold a comma-separated list."""
    listed = [values] if isinstance(values, str) else values
    if not isinstance(listed, list | tuple | set) or not all(isinstance(v, str) for v in listed):
        raise RelayError("invalid", 'Sites must be a list of names, such as ["example.com"].')
    names = [name for value in listed for name in split_items(value)]
    if len(names) > limits.SITES:
        raise RelayError("invalid", f"{len(names)} sites were given; name {limits.SITES} at most.")
    return tuple(dict.fromkeys(map(_validate_site, names)))


def _validate_site(text: str) -> str:
    name = text.lower().removeprefix("site:").removeprefix("*").removeprefix(".")
    try:
        parts = urlsplit(name if "://" in name else f"//{name}")
        host = canonicalize_host(parts.hostname or "")
    except ValueError:
        raise make_value_error("site", text, 'Use a host name such as "example.com".') from None
    if parts.path.strip("/"):
        # Dropping the path would silently include, or exclude, the whole site.
        raise make_value_error("site", text, f'A site cannot have a path; use "{host}".')
    return host


def make_value_error(name: str, text: str, hint: str) -> RelayError:
    return RelayError(
        "invalid", f'"{format_single_line(text, 40)}" is not a valid {name}.', hint=hint
    )
