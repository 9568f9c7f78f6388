"""Rules that select a whole group of units when the scorer selected only a part, or none."""

from collections.abc import Iterable, Iterator
from itertools import compress
from operator import mul

from searchrelay.extraction.html.layout import LIST_TAGS
from searchrelay.extraction.html.scoring.roles import ROLE_BITS, split_label
from searchrelay.extraction.html.selection.body import find_top_heading
from searchrelay.extraction.html.selection.listings import iter_listing_units
from searchrelay.extraction.html.selection.state import SelectionState

MAX_SMALL_PAGE_SIZE = 1500
_MIN_SHARE_IN_MAIN = 0.8
_MIN_LIST_SELECTED_SHARE = 0.4
_MIN_KIND_PROBABILITY_RATIO = 0.7
_MIN_SHORT_PAGE_PROBABILITY_RATIO = 0.5
_MIN_KIND_SELECTED_SHARE = 0.01


def complete_groups(state: SelectionState) -> None:
    for list_units in (
        _list_main,
        _list_table_of_contents,
        _list_similar_units,
        _iter_list_items,
        _list_near_threshold,
        iter_listing_units,
        _list_lead,
    ):
        state.select_units(list_units(state))


def _list_main(state: SelectionState) -> Iterable[int]:
    """Return a `main` element with little text, such as a status page's, or with none selected."""
    elements = state.page.elements
    main = next((item for item in elements if item.tag == "main" and not item.hidden), None)
    inside = state.list_candidates(state.get_unit_range(main)) if main else []
    share = state.sum_selected_sizes(inside) / sum(compress(state.statistics.sizes, state.selected))
    is_small = share >= _MIN_SHARE_IN_MAIN and state.sum_sizes(inside) <= MAX_SMALL_PAGE_SIZE
    return inside if is_small or not share else ()


def _list_table_of_contents(state: SelectionState) -> Iterable[int]:
    """Return a table of contents that is most of a page with little other content."""
    statistics = state.statistics
    if sum(compress(statistics.sizes, state.selected)) >= MAX_SMALL_PAGE_SIZE:
        return ()
    contents = next(
        (item for item in state.page.elements if "toc" in split_label(item.label)), None
    )
    inside = [
        index
        for index in (state.get_unit_range(contents) if contents else ())
        if not statistics.roles[index] & ROLE_BITS["aside"]
    ]
    return inside if 2 * state.sum_sizes(inside) > statistics.scope_sizes[0] else ()


def _list_similar_units(state: SelectionState) -> Iterable[int]:
    """Return units just below the threshold whose kind is partly selected, as in a listing."""
    statistics = state.statistics
    sizes = statistics.sum_by_kind(map(mul, state.selected, statistics.sizes))
    min_probability = _MIN_KIND_PROBABILITY_RATIO * state.threshold
    kinds = statistics.kinds
    return [
        index
        for index, probability in enumerate(state.probabilities)
        if probability >= min_probability
        and sizes[kinds[index]] >= _MIN_KIND_SELECTED_SHARE * statistics.kind_sizes[kinds[index]]
    ]


def _list_near_threshold(state: SelectionState) -> Iterable[int]:
    """Return the units just below the threshold if little is selected, when they cost little."""
    if state.scored_size > MAX_SMALL_PAGE_SIZE:
        return ()
    min_probability = _MIN_SHORT_PAGE_PROBABILITY_RATIO * state.threshold
    return [
        index
        for index, probability in enumerate(state.probabilities)
        if probability >= min_probability and not state.widget_roles[index]
    ]


def _iter_list_items(state: SelectionState) -> Iterator[int]:
    """Yield the remaining items of each partly selected list: a gap would be invisible."""
    next_start = 0
    for element in state.page.elements:
        if element.start >= next_start and (element.tag in LIST_TAGS or element.tag == "dl"):
            inside = state.list_candidates(state.get_unit_range(element))
            selected_size = state.sum_selected_sizes(inside)
            if not selected_size:
                next_start = element.end
            elif selected_size >= _MIN_LIST_SELECTED_SHARE * state.sum_sizes(inside):
                next_start = element.end
                yield from inside


def _list_lead(state: SelectionState) -> Iterable[int]:
    """Return a summary, as prose or a table, between the headline and the selection."""
    tables = state.page.layout.data_tables
    top, first = find_top_heading(state), state.selected.index(True)
    lead = [
        index
        for index in state.list_candidates(range(top + 1, first))
        if (unit := state.units[index]).element in tables
        or (state.statistics.prose[index] and unit.end == unit.start + 1)
    ]
    return [top, *lead] if lead else ()
