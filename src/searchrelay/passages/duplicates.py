"""Detect passages that repeat selected ones, as mirrors and syndicated copies do."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple
lazy from difflib import SequenceMatcher

_MIN_SHARED_FRACTION = 0.75
# Only the best passages are recorded, which keeps the time linear for large budgets.
_MAX_RECORDS = 100
_TOKEN = re.compile(r"[a-z]+|\d+|[^\W_]|[<>=+%@&]")
# Adding or removing one of these changes the meaning. "t" is the end of "isn't".
_DECISIVE_TOKEN = re.compile(r"\d+|no|not|never|cannot|t|without|[不没沒无無非未<>=+]")


class _Record(NamedTuple):
    source_index: int
    tokens: list[str]
    pairs: set[tuple[str, str]]


class DuplicateFilter:
    """Compares passages across sources only: within a page, similar rows are distinct data."""

    def __init__(self) -> None:
        self._records: list[_Record] = []

    def add_if_novel(self, source_index: int, text: str) -> bool:
        """Record `text` and return True, unless another source has already supplied it."""
        tokens = _TOKEN.findall(text.casefold())
        pairs = set(pairwise(tokens))
        if any(
            record.source_index != source_index
            and len(pairs & record.pairs) > _MIN_SHARED_FRACTION * len(pairs)
            and not _changes_meaning(tokens, record.tokens)
            for record in self._records
        ):
            return False
        if len(self._records) < _MAX_RECORDS:
            self._records.append(_Record(source_index, tokens, pairs))
        return True


def _changes_meaning(tokens: Sequence[str], recorded: Sequence[str]) -> bool:
    """Whether `tokens` replaces a word of `recorded`, or adds or drops a number or a negation."""
    opcodes = SequenceMatcher(None, tokens, recorded).get_opcodes()
    for operation, start, end, recorded_start, recorded_end in opcodes:
        # What `recorded` has before or after all of `tokens` is context, not an edit.
        if operation == "equal" or (operation == "insert" and start in (0, len(tokens))):
            continue
        edited = [*tokens[start:end], *recorded[recorded_start:recorded_end]]
        if operation == "replace" or any(map(_DECISIVE_TOKEN.fullmatch, edited)):
            return True
    return False
