"""Measurements of a page that several features are made from."""

from collections.abc import Iterable, Sequence
from itertools import accumulate
from operator import or_

from searchrelay.extraction.html.layout import ElementNode
from searchrelay.extraction.html.metadata import PageMetadata
from searchrelay.extraction.html.scoring.outline import PageOutline, Unit
from searchrelay.extraction.html.scoring.roles import combine_roles, get_role_mask
from searchrelay.extraction.html.scoring.vocabulary import split_opening_words

FeatureColumns = dict[str, Sequence[float]]

MIN_PROSE_SIZE = 80
_TITLE_OPENING = 40
_KIND_CLASS = 8
_REGION_SHARE = 0.15
_MIN_WRAPPER_SHARE = 0.4
_LAYOUT_ROLES = combine_roles("navigation header footer aside overlay related promotion control")


class PageStatistics:
    """Lists with a value for each unit, each kind or each scope.

    Units of one *kind* have the same path of tags and classes. *Prose* is the unlinked text of
    units that have a sentence or more of it. A scope's *region* is the nearest scope, itself or
    an ancestor, that holds a good part of the page. The *lead* is the first prose after the
    headline. `element_roles` has a value for each of `page.elements`.
    """

    def __init__(self, page: PageOutline, metadata: PageMetadata) -> None:
        self.page = page
        self.metadata = metadata
        units = page.units
        self.sizes = [unit.size for unit in units]
        self.linked = [unit.linked_size for unit in units]
        unlinked = (unit.size - unit.linked_size for unit in units)
        self.prose = [size if size > MIN_PROSE_SIZE else 0 for size in unlinked]
        self.words = [split_opening_words(unit.text) for unit in units]
        self.headline = _find_headline(units, metadata.window_title)
        self.lead = next(filter(self.prose.__getitem__, range(self.headline + 1, len(units))), 0)
        self.element_roles = list(map(get_role_mask, [element.label for element in page.elements]))
        self.inline_roles = list(map(get_role_mask, [unit.label for unit in units]))
        roles, paths = _compute_paths(page, self.element_roles, units[self.headline].start)
        self.roles = list(map(or_, roles, self.inline_roles))
        self._distinct_paths, self.kinds = factorize_keys(paths)
        self.kind_sizes = self.sum_by_kind(self.sizes)

        self.scope_sizes = self.sum_by_scope(self.sizes)
        self.scopes = [unit.scope for unit in units]
        prose = self.sum_by_scope(self.prose)
        self.prose_shares = [amount / (prose[0] + 1) for amount in prose]
        self.parents = [scope.parent for scope in page.scopes]
        self.grandparents = [self.parents[parent] for parent in self.parents]
        self.regions: list[int] = []
        for index, size in enumerate(self.scope_sizes):
            is_region = size >= _REGION_SHARE * self.scope_sizes[0]
            self.regions.append(index if is_region else self.regions[self.parents[index]])

    def sum_by_scope(self, values: Iterable[float]) -> list[float]:
        """The sum over each scope's units."""
        before = compute_prefix_sums(values)
        return [before[scope.end] - before[scope.start] for scope in self.page.scopes]

    def sum_by_kind(self, values: Iterable[float]) -> list[float]:
        """The sum over each kind's units."""
        sums = [0.0] * len(self._distinct_paths)
        for kind, value in zip(self.kinds, values, strict=True):
            sums[kind] += value
        return sums

    def add_parent_columns(self, own: FeatureColumns) -> FeatureColumns:
        """Scopes' values, and beside them their parents'."""
        columns = {f"scope_{name}": values for name, values in own.items()}
        return columns | gather_columns("parent", own, self.parents)


def compute_prefix_sums(values: Iterable[float]) -> list[float]:
    """The sum before each value, and last the sum of all."""
    return list(accumulate(values, initial=0))


def factorize_keys[T](keys: list[T]) -> tuple[list[T], list[int]]:
    """The distinct keys in order, and each key's index among them."""
    indexes: dict[T, int] = {}
    rows = [indexes.setdefault(key, len(indexes)) for key in keys]
    return list(indexes), rows


def gather_columns(prefix: str, own: FeatureColumns, indexes: list[int]) -> FeatureColumns:
    return {
        f"{prefix}_{name}": [values[index] for index in indexes] for name, values in own.items()
    }


def _compute_paths(
    page: PageOutline, element_roles: list[int], headline_block: int
) -> tuple[list[int], list[int]]:
    """For each unit, return the roles that it and its ancestors name, and an id for its path."""
    kinds: dict[tuple[int, str, str], int] = {}
    paths: dict[ElementNode | None, tuple[int, int]] = {None: (0, -1)}
    min_wrapper_blocks = _MIN_WRAPPER_SHARE * len(page.layout.blocks)
    for element, own_roles in zip(page.elements, element_roles, strict=True):
        role_mask, kind = paths[element.parent]
        key = kind, element.tag, (element.attributes.get("class") or "")[:_KIND_CLASS]
        if own_roles:
            # A wrapper's class, such as "has-sidebar", describes the layout and not the text.
            if element.start <= headline_block < element.end > element.start + min_wrapper_blocks:
                own_roles &= ~_LAYOUT_ROLES
            role_mask |= own_roles
        paths[element] = role_mask, kinds.setdefault(key, len(kinds))
    unit_paths = [paths[unit.element] for unit in page.units]
    return [role_mask for role_mask, _ in unit_paths], [kind for _, kind in unit_paths]


def _find_headline(units: list[Unit], title: str) -> int:
    """The index of the unit most like a headline."""
    scores = [0.5 * (unit.element.heading == 1) for unit in units]
    for index, unit in enumerate(units):
        if unit.text[:_TITLE_OPENING] in title:
            scores[index] += min(len(unit.text) / len(title), 1) * (
                1.5 if unit.element.heading else 1
            )
    return scores.index(max(scores))
