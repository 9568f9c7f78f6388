"""Completes the partly selected items of a listing, such as products or search results."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from searchrelay.extraction.html.selection.attachments import LABEL_ENDINGS
from searchrelay.extraction.html.selection.state import SelectionState
from searchrelay.extraction.html.threads.structure import get_signature

_MIN_ITEM_COUNT, _MAX_ITEM_UNITS = 4, 30
_MIN_TITLE_SIZE, _MIN_TITLE_LINK_SHARE = 20, 0.8
_MIN_FIELD_SELECTED_SHARE = 0.5


def iter_listing_units(state: SelectionState) -> Iterator[int]:
    """Yield the missing titles and fields of similar sibling elements that have a selected unit."""
    selected_counts = state.statistics.sum_by_scope(state.selected)
    listings: dict[object, list[range]] = defaultdict(list)
    for scope, selected_count in zip(state.page.scopes, selected_counts, strict=True):
        if selected_count and scope.end - scope.start <= _MAX_ITEM_UNITS:
            signature = get_signature(scope.element.tag, scope.element.attributes)
            listings[scope.parent, signature].append(range(scope.start, scope.end))
    for items in listings.values():
        if len(items) >= _MIN_ITEM_COUNT:
            yield from _iter_titles(state, items)
            yield from _list_fields(state, items)


def _iter_titles(state: SelectionState, items: list[range]) -> Iterator[int]:
    """Yield linked titles. A price without one would be read as the previous product's."""
    for item in items:
        index = max(item, key=state.statistics.linked.__getitem__)
        unit = state.units[index]
        if (
            unit.linked_size >= max(_MIN_TITLE_SIZE, _MIN_TITLE_LINK_SHARE * unit.size)
            and unit.end == unit.start + 1
            and not unit.element.hidden
            and not any(state.selected[item.start : index])
        ):
            yield index


def _list_fields(state: SelectionState, items: list[range]) -> list[int]:
    """Return labels, and fields selected in most items: an omitted one would seem absent."""
    kinds = state.statistics.kinds
    indexes = [index for item in items for index in state.list_candidates(item)]
    counts = Counter(kinds[index] for index in indexes)
    selected_counts = Counter(kinds[index] for index in indexes if state.selected[index])
    return [
        index
        for index in indexes
        if selected_counts[kinds[index]] >= _MIN_FIELD_SELECTED_SHARE * counts[kinds[index]]
        or state.units[index].text.endswith(LABEL_ENDINGS)
    ]
