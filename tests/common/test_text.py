import json
import unicodedata
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given
from hypothesis import strategies as st

from searchrelay.common.redaction import MASK, Redactor
from searchrelay.common.text import format_single_line, sanitize_text
from tests.net.helpers import KEY

HOSTILE = st.text(
    st.characters(exclude_categories=()) | st.sampled_from("\x1b[]m \n\r\ud83d\u202e")
)
# The start keeps a key from reading as words or a vendor's prefix, which have tests of their own.
KEYS = st.text("abcdefXYZ0123456789+/=-_", min_size=18, max_size=58).map("7Z".__add__)


@pytest.mark.parametrize(
    ("text", "cleaned"),
    [
        ("\x1b[1;31mred\x1b[0m", "red"),
        ("\x1b]8;;http://a.example\x1b\\link\x1b]8;;\x07", "link"),
        ("\x1b]0;never ended", "]0;never ended"),
        ("a\r\nb\rc\x0cd\te", "a\nb\nc\nd\te"),
        ("a\x00\x08\x9b\u202e\U000e0041b\ud83d", "ab"),
        ("中文\u3000👩\u200d💻 می\u200cشود", "中文\u3000👩\u200d💻 می\u200cشود"),
    ],
)
def test_sanitize_text_examples(text, cleaned):
    assert sanitize_text(text) == cleaned


@given(HOSTILE)
def test_sanitize_text_removes_controls_and_is_idempotent(text):
    cleaned = sanitize_text(text)
    assert not {unicodedata.category(c) for c in cleaned if c not in "\n\t"} & {"Cc", "Cs"}
    assert sanitize_text(cleaned) == cleaned


@given(HOSTILE, st.integers(0, 12))
def test_single_line_respects_limit(text, limit):
    line = format_single_line(text, limit)
    assert len(line) <= limit
    assert line == " ".join(sanitize_text(line).split())


def test_single_line_has_ellipsis_only_if_truncated():
    assert [format_single_line(" ab\n cd ", limit) for limit in (5, 4)] == ["ab cd", "ab…"]


@given(KEYS, st.sampled_from([str, quote, quote_plus]), st.integers(0, 8), st.integers(8, 80))
def test_message_contains_no_key_substring(key, spell, start, length):
    piece = spell(key)[start : start + length]
    shown = Redactor([KEY, key])(f"Bad key «{piece}»!")
    assert shown.startswith(f"Bad key «{MASK}")
    assert shown.endswith("»!")
    assert not any(piece[at : at + 8] in shown for at in range(len(piece) - 7))


@given(KEYS, st.integers(12, 80), st.booleans())
def test_redacted_body_still_parses(key, length, escape_slashes):
    body = json.dumps({"error": f"密钥 «{key[:length]}»"}, ensure_ascii=False)
    if escape_slashes:
        body = body.replace("/", "\\/")
    shown = json.loads(Redactor([key]).redact_body(body.encode()))["error"]
    assert shown.startswith(f"密钥 «{MASK}")
    assert key[:12] not in shown


def test_body_without_key_is_unchanged():
    body = b'{"snippet": "keys start with tvly-dev-, see https://me:pw@site.example/ \xff"}'
    assert Redactor([KEY, "see"]).redact_body(body) is body


@pytest.mark.parametrize("prefix", ["tvly-dev-", "sk-tinyfish-", "bce-v3/ALTAK-", "as_sk_", "fc-"])
def test_vendor_prefix_is_masked_only_with_key_characters(prefix):
    key = f"{prefix}Zq81LmXc04RtYb7NwKe2"
    redactor = Redactor([key])
    for spell in (str, quote_plus):
        innocent = f"Keys look like {spell(prefix)}xxxx."
        assert redactor(innocent) == innocent
        assert redactor.redact_body(f"{innocent} {key}".encode()).decode() == f"{innocent} {MASK}"
        assert redactor(f"({spell(key[: len(prefix) + 6])})") == f"({MASK})"
        assert redactor.redact_body(spell(key[:-4]).encode()).decode() == MASK


@pytest.mark.parametrize("key", ["markdown", "password", "12345678", "local-firecrawl"])
def test_dictionary_word_key_is_masked_only_as_whole_word_in_messages(key):
    redactor = Redactor([key])
    body = b'{"markdown": "Reset your password, self-hosted-firecrawl", "id": 12345678}'
    assert redactor.redact_body(body) == body
    assert redactor("Firecrawl: passwords, 123456789") == "Firecrawl: passwords, 123456789"
    assert redactor(f"Bad key {key}, Bearer%20{key}") == f"Bad key {MASK}, Bearer%20{MASK}"


def test_echoed_phrase_is_masked_in_body():
    assert Redactor(["my-own-key"]).redact_body(b'"a\\nmy-own-key"').decode() == f'"a\\n{MASK}"'


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (f"{KEY[:14]}\x00{KEY[14:]}", MASK),
        (f"key {KEY[:13]}…", f"key {MASK}…"),
        ("socks5://me:p@ss@proxy:1080/a@b", f"socks5://{MASK}@proxy:1080/a@b"),
        ("https://site.example:8443/@me", "https://site.example:8443/@me"),
        ("pw=cat, in a catalogue", f"pw={MASK}, in a catalogue"),
    ],
)
def test_message_redaction_examples(text, shown):
    assert Redactor([KEY, "cat", ""])(text) == shown
