"""Find a query's terms in many texts, and score each text with BM25."""

import math
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, batched, compress, repeat

from searchrelay.markdown.outline import remove_link_targets
from searchrelay.passages.terms import ParsedQuery, QueryTerm

_SATURATION = 1.0
_LENGTH_WEIGHT = 0.5
_BATCH_SIZE = 2_000
# JSON's `\uXXXX`, and Markdown's escaped punctuation.
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|([!-/:-@\[-`{-~]))")


class TermIndex:
    """For each text, its BM25 score and a bit mask of the query's terms that it contains.

    `texts` holds the texts as they are matched: without link targets, and with escapes decoded.
    """

    def __init__(self, query: ParsedQuery, texts: Sequence[str]) -> None:
        self.texts = [_decode_text(text) if "]" in text or "\\" in text else text for text in texts]
        self._folded = _fold_texts(self.texts, query.variants)
        self._joined = "".join(self._folded)
        self._ends = list(accumulate(map(len, self._folded)))
        self.masks = masks = [0] * len(texts)
        self.bm25 = bm25 = [0.0] * len(texts)
        self.idfs: list[float] = []
        lengths = list(map(len, self.texts))
        base = _SATURATION * (1 - _LENGTH_WEIGHT)
        slope = _SATURATION * _LENGTH_WEIGHT * len(texts) / max(sum(lengths), 1)
        for term_index, term in enumerate(query.terms):
            counts, bit = dict(self._count_matches(term)), 1 << term_index
            idf = term.weight * math.log(1 + (len(texts) - len(counts) + 0.5) / (len(counts) + 0.5))
            self.idfs.append(idf)
            for index, count in counts.items():
                masks[index] |= bit
                bm25[index] += idf * count / (count + (base + slope * lengths[index]))

    def _count_matches(self, term: QueryTerm) -> Iterator[tuple[int, int]]:
        """Yield each matching text's index and match count."""
        texts = self.texts if term.is_case_sensitive else self._folded
        indexes = self._find_candidates(term.literal.casefold())
        candidates = map(texts.__getitem__, indexes)
        if term.pattern:
            counts = list(map(len, map(term.pattern.findall, candidates)))
        else:
            counts = list(map(str.count, candidates, repeat(term.literal)))
        if part := term.camel_case_part:
            counts = [
                count or self.texts[index].count(part)
                for index, count in zip(indexes, counts, strict=True)
            ]
        return compress(zip(indexes, counts, strict=True), counts)

    def _find_candidates(self, literal: str) -> list[int]:
        """Return the indexes of the texts in which `literal` starts, in one scan of them all."""
        find, ends = self._joined.find, self._ends
        indexes = []
        offset = find(literal)
        while offset >= 0:
            indexes.append(index := bisect_right(ends, offset))
            offset = find(literal, ends[index])
        return indexes


def _decode_text(text: str) -> str:
    text = remove_link_targets(text)
    if "\\" not in text:
        return text
    return _ESCAPE.sub(lambda match: match[2] or chr(int(match[1], 16)), text)


def _fold_texts(texts: Sequence[str], variants: dict[str, str]) -> list[str]:
    """Fold the letter case, and replace the keys of `variants` by their values."""
    if not variants:
        return list(map(str.casefold, texts))
    folded: list[str] = []
    # One replacement over many texts is far faster than `str.translate`.
    for batch in batched(texts, _BATCH_SIZE, strict=False):
        joined = "\0".join(map(str.replace, batch, repeat("\0"), repeat(" "))).casefold()
        for variant, simplified in variants.items():
            joined = joined.replace(variant, simplified)
        folded += joined.split("\0")
    return folded
