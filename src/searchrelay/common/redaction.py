"""Remove keys and passwords from text."""

import json
import re
from collections.abc import Iterable
from urllib.parse import quote, quote_plus

from searchrelay.common.text import sanitize_text

MASK = "[redacted]"

# The shortest substring of a secret that is masked. Bodies hold results, where shorter ones could
# match by coincidence.
_MIN_MESSAGE_SUBSTRING = 8
_MIN_BODY_SUBSTRING = 12

# A vendor's prefix, such as "tvly-dev-" or "bce-v3/ALTAK-", is public and pages quote it. A
# substring reveals a key only if it reaches this far past the prefix.
_MIN_CHARS_AFTER_PREFIX = 4
_PREFIX = re.compile(r"(?:(?:[a-z]+[0-9]?|[A-Z]+)(?:[-_/]|\\/|%2[Ff]))*")
_MAX_PREFIX_CHARS = 16

# What people type for a server of their own: "password", "local-firecrawl", "12345678".
_WORD = r"[A-Z]?[a-z]{1,12}|[A-Z]{1,12}|[0-9]{1,12}"
_ONE_WORD = re.compile(_WORD)
_FEW_WORDS = re.compile(rf"(?=[^0-9]{{,23}}$)(?:{_WORD})(?:[-_. ](?:{_WORD}))+")

_URL_LOGIN = re.compile(r"(?<=://)[^/\s:]*:[^/\s]*@")


class Redactor:
    """Masks the given secrets: whole, URL-encoded, JSON-escaped or truncated.

    One that is very short or reads as ordinary text is masked only whole and between word
    boundaries, or it would corrupt unrelated text.
    """

    def __init__(self, secrets: Iterable[str]) -> None:
        plain: set[str] = set()
        forms: set[str] = set()
        for secret in filter(None, secrets):
            ordinary = _is_word(secret) or _FEW_WORDS.fullmatch(secret)
            (plain if ordinary else forms).update(_get_encodings(secret))
        # In a body a lone word is far likelier a result, or a field's name, than an echo.
        phrases = {form for form in plain if not _is_word(form)}
        self._plain, self._phrases = (
            _compile_whole_word_pattern(plain),
            _compile_whole_word_pattern(phrases),
        )
        self._forms = {form: _get_min_revealing_length(form) for form in _sort_longest_first(forms)}
        markers = {form[-_MIN_BODY_SUBSTRING:] for form in forms} | phrases
        markers |= {
            form[: max(length, _MIN_BODY_SUBSTRING)] for form, length in self._forms.items()
        }
        self._markers = {marker.encode(errors="replace") for marker in markers}

    def __call__(self, text: str) -> str:
        """Redact a message, sanitized first so that no control character can hide a secret."""
        text = self._mask_secrets(sanitize_text(text), _MIN_MESSAGE_SUBSTRING, self._plain)
        return _URL_LOGIN.sub(f"{MASK}@", text)

    def redact_body(self, data: bytes) -> bytes:
        """Return a vendor's response, unchanged unless it echoes the start or end of a secret."""
        if not any(marker in data for marker in self._markers):
            return data
        text = self._mask_secrets(
            data.decode(errors="surrogateescape"), _MIN_BODY_SUBSTRING, self._phrases
        )
        return text.encode(errors="surrogateescape")

    def _mask_secrets(self, text: str, min_chars: int, whole: re.Pattern[str] | None) -> str:
        for form in self._forms:
            text = text.replace(form, MASK)
        substrings = {
            form[start : max(start + min_chars, min_length)]
            for form, min_length in self._forms.items()
            for start in range(len(form) - min_chars + 1)
        }
        if found := "|".join(re.escape(one) for one in sorted(substrings) if one in text):
            # Every position at which a substring starts, then the remainder of the last one.
            text = re.sub(rf"(?:(?={found}).)++.{{{min_chars - 1}}}", MASK, text)
        return whole.sub(MASK, text) if whole else text


def _is_word(text: str) -> bool:
    return len(text) < _MIN_MESSAGE_SUBSTRING or bool(_ONE_WORD.fullmatch(text))


def _get_min_revealing_length(form: str) -> int:
    prefix = _PREFIX.match(form, 0, _MAX_PREFIX_CHARS)
    return len(prefix[0] if prefix else "") + _MIN_CHARS_AFTER_PREFIX


def _sort_longest_first(forms: Iterable[str]) -> list[str]:
    return sorted(forms, key=lambda form: (-len(form), form))


def _compile_whole_word_pattern(forms: Iterable[str]) -> re.Pattern[str] | None:
    either = "|".join(map(re.escape, _sort_longest_first(forms)))
    # An escape, as in "%20" or "\\n", ends with a letter or digit and still separates two words.
    start = r"(?:(?<![^\W_])|(?<=%[0-9A-F]{2})|(?<=\\[nrt]))"
    return re.compile(rf"{start}(?:{either})(?![^\W_])", re.ASCII) if either else None


def _get_encodings(secret: str) -> set[str]:
    raw = secret.encode(errors="replace")
    encoded = quote(raw, safe="")
    escaped = json.dumps(secret)[1:-1]
    return {
        secret,
        encoded,
        re.sub("%..", lambda match: match[0].lower(), encoded),
        quote(raw),
        quote_plus(raw),
        escaped,
        escaped.replace("/", "\\/"),
    }
