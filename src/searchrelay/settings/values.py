"""Converts the user's input for one setting to the type that the schema declares."""

import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Annotated, Any, Union, get_args, get_origin

import msgspec
lazy from msgspec import inspect

from searchrelay.common import urls, validation
from searchrelay.common.proxy import parse_proxy
from searchrelay.common.site_filter import validate_sites
from searchrelay.settings.errors import MASK, ConfigError, ConfigIssue, mask_keys
from searchrelay.settings.syntax import BACKSLASH_HINT
from searchrelay.types.errors import RelayError

PATH_SETTINGS = frozenset({"keys_file", "ca_file"})
_CASE_SENSITIVE = PATH_SETTINGS | {"base_url", "proxy", "dns_resolvers", "browser", "contact"}
# A word such as "false" would be a host name, and the port in "http://7890" an IPv4 address.
_INCOMPLETE_PROXY = re.compile(r"\w+|\w+://\d+/?")
_BOOLEAN_WORDS = {"yes": True, "on": True, "no": False, "off": False}


def parse_new_value(dotted_name: str, field_type: Any, value: object) -> object:
    """Like `parse_value`, with checks that are not applied to existing files."""
    # msgspec would convert "1.000" to 1, but in many locales it means 1000.
    is_integer_text = isinstance(value, str) and _accepts_type(field_type, int)
    if is_integer_text and not re.fullmatch(r"[-+]?\d*", str(value).strip()):
        raise ConfigError([_describe_type_error(dotted_name, field_type, value)])
    result = parse_value(dotted_name, field_type, value)
    if dotted_name == "network.proxy" and _INCOMPLETE_PROXY.fullmatch(str(result or "")):
        detail = f"{dotted_name} must have a host and a port, such as http://127.0.0.1:7890."
        raise ConfigError([ConfigIssue(dotted_name, detail, "For no proxy, unset it.", "format")])
    return result


def parse_value(dotted_name: str, field_type: Any, value: object) -> object:
    """Return `value` as `field_type`, in normal form. Raise `ConfigError` if it is invalid."""
    name = dotted_name.rpartition(".")[2]
    try:
        result = msgspec.convert(
            _normalize_value(name, field_type, value), field_type, strict=False
        )
    except msgspec.ValidationError:
        raise ConfigError([_describe_type_error(dotted_name, field_type, value)]) from None
    if result is None or name not in _VALIDATORS:
        return result
    try:
        return _VALIDATORS[name](result)
    except ConfigError:
        raise
    except RelayError as error:
        reason, hint = error.detail, error.hint or ""
    except ValueError as error:
        reason, hint = f"{error}.", ""
    # Raised outside the handlers: the original error may contain a key.
    detail = f"{mask_keys(dotted_name)} is not valid: {mask_keys(reason)}"
    raise ConfigError([ConfigIssue(dotted_name, detail, mask_keys(hint), "format")])


def _normalize_value(name: str, field_type: Any, value: object) -> object:
    if isinstance(value, str) and _accepts_type(field_type, tuple):
        value = _split_list(value)
    if isinstance(value, list | tuple):
        items = (_normalize_text(name, item) if isinstance(item, str) else item for item in value)
        return [item for item in items if item != ""]
    if not isinstance(value, str):
        return value
    word = _normalize_text(name, value)
    return _BOOLEAN_WORDS.get(word, word) if _accepts_type(field_type, bool) else word or None


def _normalize_text(name: str, text: str) -> str:
    # NFKC converts the full-width characters that a Chinese IME types. A path or a password may
    # really contain them.
    if name not in PATH_SETTINGS | {"browser"} and "@" not in text:
        text = unicodedata.normalize("NFKC", text)
    return text.strip() if name in _CASE_SENSITIVE else text.strip().lower()


@cache
def _accepts_type(field_type: Any, expected_type: type) -> bool:
    """Whether `field_type` is `expected_type`, ignoring `Annotated`, `| None` and item types."""
    origin = get_origin(field_type)
    if origin in (Annotated, Union):
        return any(_accepts_type(arg, expected_type) for arg in get_args(field_type))
    return (origin or field_type) is expected_type


def _split_list(text: str) -> list[str]:
    """Split `a, b`, `a b` or `["a", "b"]`, with or without the quotes that a shell removes."""
    text = text.strip()
    is_ipv6 = re.match(r"\[[0-9a-fA-F]*:", text)
    if text.startswith("[") and text.endswith("]") and not is_ipv6:
        text = text[1:-1]
    return validation.split_items(re.sub("[\"']", " ", text))


def _describe_type_error(dotted_name: str, field_type: Any, value: object) -> ConfigIssue:
    code, params, expected = _describe_type(inspect.type_info(field_type))
    choices = params.get("choices", ())
    hint = validation.suggest_name(value, choices) if isinstance(value, str) else ""
    detail = f"{mask_keys(dotted_name)} must be {expected}."
    return ConfigIssue(dotted_name, detail, hint.strip(), code, params)


def _describe_type(info: inspect.Type) -> tuple[str, dict[str, Any], str]:
    """Return the issue code, its params and an English description of the accepted values."""
    match info:
        case inspect.UnionType(types=types):
            return _describe_type(next(t for t in types if not isinstance(t, inspect.NoneType)))
        case inspect.VarTupleType(item_type=item_type):
            _, params, item = _describe_type(item_type)
            return "list", params, f"a list, each {item}"
        case inspect.LiteralType(values=choices):
            quoted = ", ".join(f'"{choice}"' for choice in choices)
            return "choice", {"choices": list(choices)}, f"one of {quoted}"
        case inspect.BoolType():
            return "boolean", {}, "true or false"
        case inspect.IntType(ge=minimum, le=maximum):
            params = {"min": minimum, "max": maximum}
            return "integer", params, f"an integer from {minimum} to {maximum}"
        case inspect.FloatType(gt=lower_bound, ge=minimum, le=maximum):
            is_exclusive = lower_bound is not None
            params = {"min": lower_bound if is_exclusive else minimum, "max": maximum}
            relation = "above" if is_exclusive else "at least"
            expected = f"a number, {relation} {params['min']:.0f} and at most {maximum:.0f}"
            return "number", params | {"exclusive_min": is_exclusive}, expected
    return "text", {}, "a quoted string"


def _validate_base_url(text: str) -> str:
    if "@" in text or "?" in text or "#" in text:
        raise ValueError("it cannot contain a password, a query or a fragment")
    with suppress(RelayError):
        if " " not in text:
            return urls.parse_url(text).url.rstrip("/")
    raise ValueError('expected an absolute URL, such as "https://search.example.com"')


def _validate_path(text: str) -> str:
    # In double quotes, TOML reads the \t of C:\tools as a tab.
    if re.search(r"[\x00-\x1f]", text):
        raise RelayError("invalid", "it contains a control character.", hint=BACKSLASH_HINT)
    if re.fullmatch(r"(?=.*\d)[\w=+-]{20,}", text, re.ASCII):
        hint = 'If it is a file name, prefix it with "./".'
        raise RelayError("invalid", "it looks like a key.", hint=hint)
    return text


def _validate_browser(text: str) -> str:
    return text.lower() if text.lower() in ("auto", "off") else _validate_path(text)


def _validate_contact(text: str) -> str:
    """The contact is sent in the User-Agent header, inside a parenthesized comment."""
    if not re.fullmatch(r"(?=.*(?:\w@\w|https?://\w))[ -'*-\[\]-~]{1,200}", text):
        raise ValueError(
            "expected an e-mail address or a URL, in at most 200 ASCII characters, "
            "without parentheses or backslashes"
        )
    return text


def _validate_proxy(text: str) -> str:
    if parse_proxy(text).user == MASK:
        detail, hint = (
            f"network.proxy contains the placeholder {MASK}.",
            "Enter the real credentials.",
        )
        raise ConfigError([ConfigIssue("network.proxy", detail, hint, "masked")])
    return text


def _validate_each(check: Callable[[str], None]) -> Callable[[tuple[str, ...]], tuple[str, ...]]:
    def check_all(items: tuple[str, ...]) -> tuple[str, ...]:
        for item in items:
            check(item)
        return items

    return check_all


def _remove_duplicates(items: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(items))


_VALIDATORS: dict[str, Callable[[Any], object]] = {
    "region": validation.validate_region,
    "language": validation.validate_language,
    "sites": validate_sites,
    "exclude_sites": validate_sites,
    "allow_private": _validate_each(urls.validate_host_rule),
    "dns_resolvers": _validate_each(urls.validate_resolver),
    "proxy": _validate_proxy,
    "base_url": _validate_base_url,
    "keys_file": _validate_path,
    "ca_file": _validate_path,
    "browser": _validate_browser,
    "contact": _validate_contact,
    "order": _remove_duplicates,
    "rotate_on": _remove_duplicates,
}
