"""Selects what belongs with the selected text: its notes, infoboxes and the labels of values."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import compress, groupby

from searchrelay.extraction.html.layout import Anchor, ElementNode
from searchrelay.extraction.html.scoring.outline import Unit
from searchrelay.extraction.html.scoring.roles import ROLE_BITS, split_label
from searchrelay.extraction.html.selection.state import SelectionState

LABEL_ENDINGS = (":", "：")
_NOTE_MARK = re.compile(r"\s*(?:\[[^\]]{1,30}\]|\W{0,2}\d{1,4}\W{0,2}|[*†‡§]+|[a-z]|[ivx]+)\s*")
_MAX_NOTE_UNITS = 12
_INFOBOX_LABEL = re.compile(r"infobox|basic-?info", re.IGNORECASE)
_PRICE_WINDOW = 12
_MIN_TABLE_ROWS = 2
_TABLE_WINDOW = 4
_MIN_PAIR_COUNT = 3
_MAX_LABEL_SIZE = 40
_MAX_MEAN_PAIR_SIZE = 120


def select_attachments(state: SelectionState) -> None:
    for iter_units in (
        _iter_product_price,
        _iter_infobox_units,
        _iter_pair_units,
        _iter_tab_panels,
        _iter_link_tables,
        _iter_note_units,
        _iter_embeds,
    ):
        state.select_units(list(iter_units(state)))


def _iter_note_units(state: SelectionState) -> Iterator[int]:
    """Yield the footnotes and references that a mark in the selected text links to."""
    layout = state.page.layout
    marks = {
        target.partition("#")[2]: unit.start
        for unit in compress(state.units, state.selected)
        if unit.linked_size
        for block in layout.blocks[unit.start : unit.end]
        for text, _, target in block.runs
        if target and "#" in target and _NOTE_MARK.fullmatch(text)
    }
    for anchor in layout.anchors if marks else ():
        if marks.get(anchor.name, anchor.block_index) < anchor.block_index < len(layout.blocks):
            units = _get_note_range(state, anchor)
            if not state.widget_roles[units.start] & ROLE_BITS["comment"]:
                yield from units


def _get_note_range(state: SelectionState, anchor: Anchor) -> range:
    element = anchor.element
    units = state.get_unit_range(element)
    if element.start != anchor.block_index or not 0 < len(units) <= _MAX_NOTE_UNITS:
        # The anchor lies inside a larger element, or in a table or list that is one unit.
        index = bisect_right(state.units, anchor.block_index, key=lambda unit: unit.start) - 1
        units = range(index, index + 1)
    # In a `dl` or a table, the anchor is on the note's number, and the next unit has its text.
    if _NOTE_MARK.fullmatch(state.units[units[-1]].text):
        return range(units.start, min(units.stop + 1, len(state.units)))
    return units


def _iter_product_price(state: SelectionState) -> Iterator[int]:
    """Yield the first prices below a product's headline, such as its list and sale price."""
    if "product" in state.statistics.metadata.schema_types:
        start = state.statistics.headline + 1
        indexes = state.list_candidates(range(start, start + _PRICE_WINDOW))
        runs = groupby(indexes, key=lambda index: _is_price(state.units[index]))
        yield from next((run for is_price, run in runs if is_price), ())


def _is_price(unit: Unit) -> bool:
    words = split_label(unit.element.label) + split_label(unit.label)
    return "price" in words and any(map(str.isdigit, unit.text))


def _iter_infobox_units(state: SelectionState) -> Iterator[int]:
    """Yield infoboxes, and lists of short label and value pairs amid the selected text."""
    first, last = state.get_selected_bounds()
    first = min(first, state.statistics.headline)
    next_start = 0
    for element in state.page.elements:
        if element.start < next_start or element.hidden:
            continue
        if element.tag == "dl" and _is_pair_list(state, element):
            units = state.get_unit_range(element)
            if first < units.start <= last:
                yield from state.list_candidates(units)
        elif "nfo" in element.label and _INFOBOX_LABEL.search(element.label):
            next_start = element.end
            units = state.get_unit_range(element)
            if first <= units.stop and units.start <= last:
                yield from (index for index in units if not state.units[index].element.hidden)


def _is_pair_list(state: SelectionState, element: ElementNode) -> bool:
    term_count = sum(item.tag == "dt" for item in state.page.layout.members.get(element, ()))
    return term_count >= _MIN_PAIR_COUNT and (
        element.end - element.start > term_count
        and state.sum_sizes(state.get_unit_range(element)) <= _MAX_MEAN_PAIR_SIZE * term_count
    )


def _iter_pair_units(state: SelectionState) -> Iterator[int]:
    """Yield the other half of each label and value pair of which one half is selected."""
    units, selected = state.units, state.selected
    for index, unit in enumerate(units[:-1]):
        if selected[index] != selected[index + 1] and unit.size <= _MAX_LABEL_SIZE:
            is_label = unit.element.tag == "dt" or unit.text.endswith(LABEL_ENDINGS)
            in_same_scope = state.page.scopes[unit.scope].end > index + 1
            if is_label and in_same_scope and all(state.is_candidate[index : index + 2]):
                yield from (index, index + 1)


def _iter_tab_panels(state: SelectionState) -> Iterator[int]:
    """Yield the tab panels beside one that is mostly selected."""
    panels_by_parent: dict[ElementNode | None, list[range]] = defaultdict(list)
    for element in state.page.elements:
        if element.title or element.attributes.get("role") == "tabpanel":
            panels_by_parent[element.parent].append(state.get_unit_range(element))
    for panels in panels_by_parent.values():
        if any(2 * state.sum_selected_sizes(units) > state.sum_sizes(units) for units in panels):
            for units in panels:
                yield from state.list_candidates(units)


def _iter_link_tables(state: SelectionState) -> Iterator[int]:
    """Yield the headed tables below the headline. Those full of links score like menus."""
    layout = state.page.layout
    _, last = state.get_selected_bounds()
    for table in layout.data_tables:
        rows, units = layout.members.get(table, []), state.get_unit_range(table)
        is_headed = len(rows) >= _MIN_TABLE_ROWS and any(
            cell.tag == "th" for cell in layout.members.get(rows[0], ())
        )
        if is_headed and state.statistics.headline < units.start <= last + _TABLE_WINDOW:
            yield from state.list_candidates(units)


def _iter_embeds(state: SelectionState) -> Iterator[int]:
    """Yield the links to frames and embedded files in or right after the selected text."""
    first, last = state.get_selected_bounds()
    for index in state.list_candidates(range(first, min(last + 2, len(state.units)))):
        if state.units[index].element.tag == "iframe":
            yield index
