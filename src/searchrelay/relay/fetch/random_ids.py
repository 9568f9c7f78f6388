"""Tell a random id from a name, by the pairs of characters that words lack."""

import re
from functools import cache
from itertools import accumulate
from operator import add, sub

_MIN_LONG_ID_CHARS = 20
_MIN_LONG_ID_SCORE = 4.5
_MIN_SHORT_ID_SCORE = 3
_MIN_SHORT_ID_SCORE_PER_CHAR = 0.25
_MIN_NAME_WORD_FRACTION = 0.55
_SEPARATOR_SCORE = -0.5  # slugs have many separators, and base64url has few

_LONG_ID_CANDIDATE = re.compile(rf"[A-Za-z0-9_+/.~-]{{{_MIN_LONG_ID_CHARS},}}")
# A UUID, a digest, or a number too long for a 64-bit post id.
_LONG_HEXADECIMAL_ID = re.compile(
    r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-|[0-9a-f]{21}|(?![0-9]{20})[0-9a-f]{20}"
)
_SHORT_ID_CANDIDATE = re.compile(r"[A-Za-z0-9_-]{6,24}")
_SHORT_HEXADECIMAL_ID = re.compile(r"(?=.*[0-9][a-f])(?=.*[a-f][0-9])[0-9a-f]{7,}")
# Abbreviations and user names have rare pairs too, but no capital or digit between their letters.
_MIXED_CHARACTERS = re.compile(r"[a-z][A-Z]|[A-Z]{2}[a-z]|[0-9][A-Za-z]|[a-z]{12}")
_DELIMITED_WORD = re.compile(r"(?<![A-Za-z0-9])[A-Za-z][a-z]{4,}+(?![A-Z0-9])")
_IDENTIFIER_WORD = re.compile(r"(?:[A-Z]|(?<![A-Za-z0-9])[a-z])(?:[a-z]{3,}|[aeiou][a-z])")
_CAPITALIZED_WORD = re.compile(r"[A-Z](?:[a-z]{3,}|(?=[a-z]?[aeiouy])[a-z]{2})")
# For each letter, those that commonly follow it in English, German and pinyin.
_FOLLOWING_LETTERS = (
    "a:bcdfgiklmnoprstuvwxyz b:aeijlorsu c:acehiklorstuxy d:adegilorsuvy "
    "e:abcdefghiklmnopqrstuvwxy f:aefilortuy g:aeghilnorsuxyz h:aeilnorstuy "
    "i:abcdefgklmnopqrstuvxz j:aeiou k:aeilnosu l:adefiklmopstuvy m:abeilmopsu "
    "n:abcdefghijklmnopqrstuvwxyz o:abcdefgijklmnoprstuvwxy p:adehilmoprstuy q:iu "
    "r:abcdefgiklmnoprstuvy s:acefhiklmnopstuwy t:acefhilmnoprstuwy u:abcdegilmnoprstx v:aeio "
    "w:acehinorsw x:abceiptu y:aeilmnopstu z:aehiou "
)
_WORD_PAIRS = frozenset(row[0] + letter for row in _FOLLOWING_LETTERS.split() for letter in row[2:])


def contains_long_id(text: str) -> bool:
    # A slug's words do not lengthen the short post id that follows them.
    text = _DELIMITED_WORD.sub(lambda word: " " if _is_word(word[0]) else word[0], text)
    return any(map(_has_random_run, _LONG_ID_CANDIDATE.findall(text)))


def is_short_id(text: str) -> bool:
    """Whether all of `text` is an id, where nothing else suggests one."""
    if not (_SHORT_ID_CANDIDATE.fullmatch(text) and _MIXED_CHARACTERS.search(text)):
        return False
    words = [word for word in _IDENTIFIER_WORD.findall(text) if _is_word(word)]
    if sum(map(len, words)) >= _MIN_NAME_WORD_FRACTION * len(text):
        return False
    min_score = max(_MIN_SHORT_ID_SCORE, _MIN_SHORT_ID_SCORE_PER_CHAR * len(text))
    return sum(_score_pairs(text)) >= min_score or bool(_SHORT_HEXADECIMAL_ID.fullmatch(text))


def may_be_id(text: str) -> bool:
    """Whether `text` is more than words and a year, where its context suggests an id."""
    is_number = text.isdigit() and len(text) > len("2000")
    return is_number or (len(text) >= len("a1b2") and sum(_score_pairs(text)) >= 1)


def _is_word(letters: str) -> bool:
    return _WORD_PAIRS.issuperset(map(add, letters.lower(), letters[1:]))


def _has_random_run(text: str) -> bool:
    """Whether any `_MIN_LONG_ID_CHARS` consecutive characters have many pairs that words lack."""
    totals = list(accumulate(_score_pairs(text), initial=0.0))
    score = max(map(sub, totals[_MIN_LONG_ID_CHARS:], totals), default=totals[-1])
    return score >= _MIN_LONG_ID_SCORE or bool(_LONG_HEXADECIMAL_ID.search(text))


def _score_pairs(text: str) -> list[float]:
    text = _CAPITALIZED_WORD.sub(lambda word: f" {word[0].lower()}", text)
    return list(map(_score_pair, text, text[1:]))


@cache
def _score_pair(first: str, second: str) -> float:
    pair = first + second
    if not pair.isalnum():
        return _SEPARATOR_SCORE if first in "_-." else 0
    if pair.isdigit():
        return 0
    changes_case = not (pair.islower() or pair.isupper())
    return changes_case or pair.lower() not in _WORD_PAIRS
