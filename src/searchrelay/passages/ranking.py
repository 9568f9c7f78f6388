"""Rank the passages of several pages against a query, with BM25 and a linear model."""

import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from functools import cache, reduce
from itertools import accumulate, chain, compress, groupby
from operator import attrgetter, or_
from typing import NamedTuple

from searchrelay.markdown.outline import Heading, MarkdownOutline, Term
from searchrelay.passages.definitions import DefinitionMatcher
from searchrelay.passages.index import TermIndex
from searchrelay.passages.splitting import Label, Passage, TableHeader
from searchrelay.passages.terms import ParsedQuery, parse_query

# How much a term counts for a passage when it is this many passages away in the same section.
_NEIGHBOR_WEIGHTS = ((-1, 0.6), (1, 0.4), (-2, 0.4), (2, 0.25))
# A passage whose context has a smaller fraction of the best context's IDF is not a match.
_MIN_CONTEXT_RATIO = 0.2
_MIN_SEEDS = 100
_MIN_PAGE_SIZE = 8
# Past this passage, a page is reference material in which position says nothing.
_MAX_POSITION = 100
# A snippet's position in its page is unknown, so it gets the priors of the middle of a page.
_SNIPPET_POSITION = 40
# These are added to the model's score. They are set, since its training data has no such cases.
_DEFINITION_BONUS, _CONTENTS_PENALTY = 6.0, 6.0
# List items that are each one link to a fragment.
_TABLE_OF_CONTENTS = re.compile(r"(?:\s*+(?:[-*]|\d+\.) \**\[[^\n#]*+#[^\s)]*+\)\**\n)++\s*")


class Features(NamedTuple):
    """A passage's context is its text, its path and, discounted, its neighbors."""

    context_idf: float
    context_coverage: float  # the fraction of the query's terms
    relative_bm25: float
    block_coverage: float
    log_position: float
    is_near_top: float  # a title, a byline or a table of contents
    log_page_size: float
    log_page_rank: float
    has_question: float
    log_length: float


# Fitted by `python -m benchmarks.passages_fit`.
WEIGHTS = Features(
    context_idf=0.25,
    context_coverage=0.99,
    relative_bm25=2.37,
    block_coverage=1.76,
    log_position=-0.83,
    is_near_top=-1.94,
    log_page_size=-0.74,
    log_page_rank=-1.0,
    has_question=-1.04,
    log_length=0.13,
)


class SplitPage(NamedTuple):
    """`rank` is the page's index among the search results."""

    outline: MarkdownOutline
    passages: Sequence[Passage]
    rank: int = 0
    is_snippet: bool = False


class Candidate(NamedTuple):
    page_index: int
    passage_index: int
    features: Features
    bonus: float


def score_texts(query: str, texts: Iterable[str]) -> list[float]:
    """Return the BM25 score of each text for `query`, which is 0 if no term matches."""
    parsed = parse_query(query)
    index, match_mask = TermIndex(parsed, list(texts)), parsed.match_mask
    return [
        score if mask & match_mask else 0.0
        for score, mask in zip(index.bm25, index.masks, strict=True)
    ]


def rank_passages(query: str, pages: Sequence[SplitPage], count: int) -> list[Candidate]:
    """Return the matching passages of all `pages`, best first, up to about `count`."""
    candidates = _CandidateFinder(query, pages).find_candidates(max(count, _MIN_SEEDS))
    return sorted(candidates, key=lambda each: -math.sumprod(each.features, WEIGHTS) - each.bonus)


class _CandidateFinder:
    """Passages are addressed by their index in the concatenation of all pages."""

    def __init__(self, query: str, pages: Sequence[SplitPage]) -> None:
        parsed = parse_query(query)
        self._match_mask = parsed.match_mask
        self._pages = pages
        self._passages = list(chain.from_iterable(page.passages for page in pages))
        self._page_starts = list(accumulate((len(page.passages) for page in pages), initial=0))
        texts = [
            page.outline.text[each.start : each.end] for page in pages for each in page.passages
        ]
        self._index = TermIndex(parsed, texts)
        self._sum_idfs = _make_mask_summer(self._index.idfs)
        total_weight = sum(term.weight for term in parsed.terms)
        self._get_coverage = _make_mask_summer(
            [term.weight / total_weight for term in parsed.terms]
        )
        self._path_masks: list[int] = []
        self._matcher = DefinitionMatcher(query)
        self._definitions: set[int] = set()  # the passages that define an identifier of the query
        for page in filter(attrgetter("passages"), pages):
            self._match_paths(parsed, page)
        self._block_masks: dict[tuple[int, int], int] = {}

    def find_candidates(self, seed_count: int) -> list[Candidate]:
        """Compute features only for the passages with the best BM25 scores and their neighbors."""
        bm25, path_masks, sum_idfs = self._index.bm25, self._path_masks, self._sum_idfs
        seed_scores = [
            score + sum_idfs(path_mask & ~mask) / 2 if path_mask else score
            for score, mask, path_mask in zip(bm25, self._index.masks, path_masks, strict=True)
        ]
        matches = compress(range(len(bm25)), seed_scores)
        seeds = sorted(matches, key=seed_scores.__getitem__, reverse=True)[:seed_count]
        positions = {seed + shift for seed in seeds for shift in range(-2, 3)}
        best_bm25 = max(bm25, default=0) or 1
        candidates = [
            candidate
            for position in sorted(positions)
            if 0 <= position < len(bm25)
            and (candidate := self._build_candidate(position, best_bm25))
        ]
        best_context = max((each.features.context_idf for each in candidates), default=0)
        min_context = _MIN_CONTEXT_RATIO * best_context
        return [each for each in candidates if each.features.context_idf >= min_context]

    def _build_candidate(self, position: int, best_bm25: float) -> Candidate | None:
        masks, text = self._index.masks, self._index.texts[position]
        passage = self._passages[position]
        page_index = bisect_right(self._page_starts, position) - 1
        page, passage_index = self._pages[page_index], position - self._page_starts[page_index]
        mask = masks[position] | self._path_masks[position]
        context_idf, coverage = self._sum_idfs(mask), self._get_coverage(mask)
        for shift, weight in _NEIGHBOR_WEIGHTS:
            if (
                0 <= passage_index + shift < len(page.passages)
                and (added := masks[position + shift] & ~mask)
                and _share_section(passage, page.passages[passage_index + shift])
            ):
                mask |= added
                context_idf += weight * self._sum_idfs(added)
                coverage += weight * self._get_coverage(added)
        if not mask & self._match_mask:
            return None
        depth = _SNIPPET_POSITION if page.is_snippet else min(passage_index, _MAX_POSITION)
        features = Features(
            context_idf,
            coverage,
            self._index.bm25[position] / best_bm25,
            self._get_coverage(self._get_block_mask(page_index, passage.block_start)),
            math.log1p(depth),
            1 / (1 + depth / 4),
            math.log(2 * depth if page.is_snippet else max(len(page.passages), _MIN_PAGE_SIZE)),
            math.log1p(page.rank),
            "? " in text or "？" in text or text.rstrip().endswith("?"),
            math.log(len(text.encode(errors="replace")) + 20),
        )
        bonus = _DEFINITION_BONUS * (position in self._definitions)
        if _TABLE_OF_CONTENTS.fullmatch(page.outline.text, passage.start, passage.end):
            bonus -= _CONTENTS_PENALTY
        return Candidate(page_index, passage_index, features, bonus)

    def _get_block_mask(self, page_index: int, block_start: int) -> int:
        if (mask := self._block_masks.get((page_index, block_start))) is not None:
            return mask
        passages, offset = self._pages[page_index].passages, self._page_starts[page_index]
        first = bisect_left(passages, block_start, key=attrgetter("block_start"))
        last = bisect_right(passages, block_start, key=attrgetter("block_start"))
        mask = reduce(or_, self._index.masks[offset + first : offset + last], 0)
        return self._block_masks.setdefault((page_index, block_start), mask)

    def _match_paths(self, query: ParsedQuery, page: SplitPage) -> None:
        """Append to `_path_masks`. A heading or term also adds to its first passage's score."""
        groups = groupby(page.passages, attrgetter("path"))
        sections = [(path, len(list(group))) for path, group in groups]
        labels = list({label for path, _ in sections for label in path})
        index = TermIndex(query, [page.outline.text[label.start : label.end] for label in labels])
        label_masks = dict(compress(zip(labels, index.masks, strict=True), index.masks))
        position = 0
        for path, passage_count in sections:
            first, path_mask = len(self._path_masks), 0
            for label in filter(label_masks.__contains__, path):
                path_mask |= (mask := label_masks[label])
                if label.start >= position and not isinstance(label, TableHeader):
                    self._index.bm25[first] += self._sum_idfs(mask & ~self._index.masks[first]) / 2
            self._path_masks += [path_mask] * passage_count
            if (
                path_mask
                and self._matcher.identifiers
                and any(
                    self._matcher.is_definition(page.outline, owner)
                    for owner in _list_owners(path)
                    if owner in label_masks
                )
            ):
                self._definitions.update(range(first, first + passage_count))
            position = self._passages[first].start


def _list_owners(path: tuple[Label, ...]) -> list[Heading | Term]:
    """Return the innermost heading, or the terms that share the innermost definition."""
    labels = _get_section(path)
    if labels and isinstance(last := labels[-1], Term):
        return [
            each for each in labels if isinstance(each, Term) and each.scope_end == last.scope_end
        ]
    return labels[-1:]


def _share_section(passage: Passage, other: Passage) -> bool:
    return passage.path is other.path or _get_section(passage.path) == _get_section(other.path)


def _get_section(path: tuple[Label, ...]) -> list[Heading | Term]:
    return [label for label in path if not isinstance(label, TableHeader)]


def _make_mask_summer(values: Sequence[float]) -> Callable[[int], float]:
    @cache
    def sum_masked(mask: int) -> float:
        return sum(value for index, value in enumerate(values) if mask >> index & 1)

    return sum_masked
