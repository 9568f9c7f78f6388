"""Boosted trees, evaluated all at once on Python's big integers.

The idea is QuickScorer's (Lucchese and others, SIGIR 2015). Every leaf of every tree is one bit.
A feature's value rules out the leaves to the left of each split that it exceeds, so a row costs
one search and one AND for each feature, however many trees there are. In each tree, the first
remaining leaf is the one at which a traversal from the root would end.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable
from itertools import accumulate, repeat
from operator import and_, itemgetter

from msgspec import Struct

from searchrelay.extraction.html.scoring.features import Features, FeatureTable
from searchrelay.extraction.html.scoring.statistics import FeatureColumns


class Tree(Struct, frozen=True, array_like=True):
    """`leaves` run left to right. A split is its feature's index, its threshold, and the range of
    the leaves that need a value at or below it."""

    splits: list[tuple[int, float, int, int]]
    leaves: list[int]


class Trees(Struct, frozen=True):
    """A row's score is `base` plus `step` times the sum of its leaves, which are not negative."""

    features: list[str]
    base: float
    step: float
    trees: list[Tree]


class Forest:
    """Trees, laid out for scoring."""

    def __init__(self, data: Trees) -> None:
        self._base, self._step = data.base, data.step
        self._first_leaves = 0
        excluded: dict[int, dict[float, int]] = defaultdict(lambda: defaultdict(int))
        leaves: list[int] = []
        for tree in data.trees:
            offset = len(leaves)
            self._first_leaves |= 1 << offset
            for feature, threshold, start, end in tree.splits:
                excluded[feature][threshold] |= ((1 << end) - (1 << start)) << offset
            leaves += tree.leaves
        self._all_leaves = (1 << len(leaves)) - 1
        # Each plane holds one bit of every leaf's value, highest first, so a sum is a few counts.
        self._planes = [
            int("".join(["01"[leaf >> bit & 1] for leaf in reversed(leaves)]), 2)
            for bit in reversed(range(max(leaves).bit_length()))
        ]
        self._tables: dict[str, tuple[list[float], list[int]]] = {}
        for feature, by_threshold in excluded.items():
            thresholds = sorted(by_threshold)
            masks = (~by_threshold[threshold] for threshold in thresholds)
            leaf_masks = list(accumulate(masks, and_, initial=self._all_leaves))
            self._tables[data.features[feature]] = thresholds, leaf_masks

    def compute_scores(self, features: Features) -> list[float]:
        """The log-odds for each unit."""
        page, progress, *shared, own = features
        [page_mask] = self._apply_columns(page.columns, [self._all_leaves])
        rows = self._apply_columns(own.columns, self._list_progress_masks(progress, page_mask))
        for columns, row_of_unit in shared:
            row_count = len(next(iter(columns.values())))
            masks = list(self._apply_columns(columns, repeat(self._all_leaves, row_count)))
            rows = map(and_, rows, map(masks.__getitem__, row_of_unit))
        scores = []
        for leaf_masks in rows:
            reached = leaf_masks ^ (leaf_masks & (leaf_masks - self._first_leaves))
            total = 0
            for plane in self._planes:
                total += total + (reached & plane).bit_count()
            scores.append(self._base + self._step * total)
        return scores

    def _list_progress_masks(self, table: FeatureTable, mask: int) -> list[int]:
        """For each row, return the leaves of `mask` that its ascending columns do not rule out."""
        changes: list[tuple[int, int]] = []  # row, leaf mask
        for name in table.columns.keys() & self._tables.keys():
            thresholds, leaf_masks = self._tables[name]
            first_rows = map(bisect_right, repeat(table.columns[name]), thresholds)
            # Of the thresholds that one row is the first to exceed, the highest implies the others.
            changes += dict(zip(first_rows, leaf_masks[1:], strict=True)).items()
        masks: list[int] = []
        for row, leaf_mask in sorted(changes, key=itemgetter(0)):
            masks += [mask] * (row - len(masks))
            mask &= leaf_mask
        return masks + [mask] * (len(table.rows) - len(masks))

    def _apply_columns(self, columns: FeatureColumns, rows: Iterable[int]) -> Iterable[int]:
        """For each row, return the leaves of its mask that `columns` do not rule out."""
        for name in columns.keys() & self._tables.keys():
            thresholds, leaf_masks = self._tables[name]
            exceeded = map(bisect_left, repeat(thresholds), columns[name])
            rows = map(and_, rows, map(leaf_masks.__getitem__, exceeded))
        return rows
