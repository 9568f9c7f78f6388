"""Deselects duplicates: pull quotes, layouts for other screen sizes and repeated buttons."""

import re
from collections import Counter, defaultdict
from itertools import compress

from searchrelay.extraction.html.layout import ElementNode
from searchrelay.extraction.html.scoring.outline import Unit
from searchrelay.extraction.html.scoring.roles import split_label
from searchrelay.extraction.html.selection.ancestors import AncestorFinder
from searchrelay.extraction.html.selection.state import SelectionState

MIN_DUPLICATE_SIZE = 40
_ITEM_TAGS = frozenset({"li", "dd", "td"})
_VARIANT_WORDS = frozenset({"mobile", "tablet", "desktop", "hidden", "hide", "visible", "noscript"})
_MIN_DUPLICATE_SHARE = 0.9
_BUTTON_WORDS = frozenset({"button", "btn"})
_MIN_BUTTON_COUNT = 4
_DIGIT = re.compile(r"\d")


def deselect_duplicates(state: SelectionState) -> None:
    text_counts = Counter(unit.text for unit in compress(state.units, state.selected))
    indexes = [
        index
        for index, unit in compress(enumerate(state.units), state.selected)
        if text_counts[unit.text] > 1 and state.page.layout.blocks[unit.start].language is None
    ]
    _deselect_layout_variants(state, indexes)
    _deselect_restyled_text(state, indexes)
    for index in indexes:
        unit = state.units[index]
        is_rule_addition = state.probabilities[index] < state.threshold
        if is_rule_addition and text_counts[unit.text] >= _MIN_BUTTON_COUNT and _is_button(unit):
            state.selected[index] = False


def _deselect_layout_variants(state: SelectionState, indexes: list[int]) -> None:
    """Deselect an element for one screen size that repeats the text of one for another."""
    variants = AncestorFinder(lambda item: not _VARIANT_WORDS.isdisjoint(split_label(item.label)))
    first_classes: dict[str, str | None] = {}
    duplicates: dict[ElementNode, list[int]] = defaultdict(list)
    for index in indexes:
        unit = state.units[index]
        variant = variants.find_nearest(unit.element)
        classes = variant.attributes.get("class", variant.tag) if variant else None
        is_duplicate = first_classes.setdefault(unit.text, classes) != classes
        # The text of a table is only a sample, so equal texts can be different tables.
        if is_duplicate and variant and unit.end == unit.start + 1:
            duplicates[variant].append(index)
    for variant, inside in duplicates.items():
        min_size = _MIN_DUPLICATE_SHARE * state.sum_selected_sizes(state.get_unit_range(variant))
        if state.sum_sizes(inside) >= max(MIN_DUPLICATE_SIZE, min_size):
            state.deselect_units(inside)


def _deselect_restyled_text(state: SelectionState, indexes: list[int]) -> None:
    """Deselect a text that recurs in different markup, and keep a heading or else the first.

    A repeat of the same kind stays: it is the same answer to another question, or a refrain.
    """
    units, kinds = state.units, state.statistics.kinds
    first_indexes: dict[str, int] = {}
    for index in filter(state.selected.__getitem__, indexes):
        unit = units[index]
        is_item = unit.element.tag in _ITEM_TAGS or unit.end > unit.start + 1
        if unit.size < MIN_DUPLICATE_SIZE or is_item:
            continue
        first = first_indexes.setdefault(unit.text, index)
        if unit.element.heading and not units[first].element.heading:
            state.selected[first] = False
            first_indexes[unit.text] = index
        elif (kinds[first], units[first].element.hidden) != (kinds[index], unit.element.hidden):
            state.selected[index] = False


def _is_button(unit: Unit) -> bool:
    """Whether a unit is a button's caption. One with a digit can be a price or a size."""
    words = split_label(unit.label) + split_label(unit.element.label)
    return (
        unit.size < MIN_DUPLICATE_SIZE
        and not _BUTTON_WORDS.isdisjoint(words)
        and not _DIGIT.search(unit.text)
    )
