"""Structural rules that adjust the scorer's classification, nearly always by selecting more."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import compress
from operator import mul

from searchrelay.extraction.html.layout import ElementNode
from searchrelay.extraction.html.scoring.roles import ROLE_BITS
from searchrelay.extraction.html.selection.attachments import select_attachments
from searchrelay.extraction.html.selection.body import complete_body
from searchrelay.extraction.html.selection.completion import MAX_SMALL_PAGE_SIZE, complete_groups
from searchrelay.extraction.html.selection.duplicates import deselect_duplicates
from searchrelay.extraction.html.selection.state import SelectionState

_MAX_SIMPLE_PAGE_KINDS = 12
_MAX_SMALL_PAGE_UNITS = 30
_CONTAINER_TAGS = frozenset({"body", "main", "article", "section", "td", "header", "form"})
_LANDMARK_TAGS = frozenset({"main", "article", "nav", "aside", "footer"})
_MAX_FLOW_REMAINDER = 0.15
_MIN_SELECTED_SHARE = 0.9
_PROSE_TAGS = frozenset({"p", "li", "dt", "dd", "blockquote"})
_MIN_RELATIVE_PROBABILITY = 0.2
_NEIGHBOR_WINDOW = 4
_HEADLINE_WINDOW = 12
_AUTHOR = re.compile("[aA]uthor|[cC]reator|[pP]oster|[uU]ser(?:[-_]?[nN]ame| |$)|[nN]ickname")
_THREAD = ROLE_BITS["thread"] | ROLE_BITS["comment"]
_MAX_AUTHOR_SIZE = 60
_OVERLAY_FORM = ROLE_BITS["overlay"] | ROLE_BITS["control"]


def postprocess_selection(state: SelectionState) -> None:
    """Apply every rule to `state.selected`. Later rules build on the earlier ones' additions."""
    _select_simple_page(state)
    complete_body(state)
    complete_groups(state)
    _complete_flows(state)
    _fill_gaps(state)
    _select_code_and_tables(state)
    if not state.is_manual:
        _deselect_closed_overlays(state)
        deselect_duplicates(state)
    select_attachments(state)
    _select_authors(state)
    _select_headings(state)


def _select_simple_page(state: SelectionState) -> None:
    """Select a small or simple page by its markup alone: the training set has few of them."""
    statistics, probabilities, selected = state.statistics, state.probabilities, state.selected
    eligible = [not roles for roles in state.widget_roles]
    is_small = (
        sum(compress(statistics.sizes, eligible)) <= MAX_SMALL_PAGE_SIZE
        and len(selected) <= _MAX_SMALL_PAGE_UNITS
    )
    is_simple = (
        len(statistics.kind_sizes) <= _MAX_SIMPLE_PAGE_KINDS
        and state.class_count <= _MAX_SIMPLE_PAGE_KINDS
    )
    if not (is_small or is_simple):
        return
    min_probability = _MIN_RELATIVE_PROBABILITY * max(probabilities)
    for index, unit in compress(enumerate(statistics.page.units), eligible):
        scope = statistics.page.scopes[unit.scope].element
        is_named = "class" in unit.element.attributes or "class" in scope.attributes
        if not (unit.element.hidden or (is_named and probabilities[index] < min_probability)):
            selected[index] |= is_small or unit.linked_size < unit.size / 2
    navigation = set(_iter_navigation_units(state))
    if not navigation.issuperset(compress(range(len(selected)), selected)):
        state.deselect_units(navigation)


def _iter_navigation_units(state: SelectionState) -> Iterator[int]:
    """Yield the units of each footer, and each menu or sidebar of links, outside the content."""
    next_start = 0
    for element in state.page.elements:
        if element.start >= next_start and element.tag in _LANDMARK_TAGS:
            next_start = element.end
            inside = state.get_unit_range(element)
            linked_size = sum(state.statistics.linked[inside.start : inside.stop])
            is_links = 2 * linked_size > state.sum_sizes(inside)
            if element.tag == "footer" or (is_links and element.tag in ("nav", "aside")):
                yield from inside


def _complete_flows(state: SelectionState) -> None:
    """Select the remainder of each flow that is nearly all selected.

    A flow is what one element holds with no class in between: an author's own paragraphs, lists
    and quotes, as opposed to the widgets that a site puts among them.
    """
    statistics, selected = state.statistics, state.selected
    containers: dict[ElementNode | None, ElementNode] = {}
    for element in statistics.page.elements:
        is_container = element.tag in _CONTAINER_TAGS or (
            element.tag == "div" and element.label != "div"
        )
        containers[element] = element if is_container else containers[element.parent]
    flows: dict[ElementNode, list[int]] = defaultdict(list)
    for index in state.candidates:
        flows[containers[state.units[index].element]].append(index)
    for flow in flows.values():
        missing = [index for index in flow if not selected[index]]
        if missing and state.sum_sizes(missing) < _MAX_FLOW_REMAINDER * state.sum_sizes(flow):
            state.select_units(missing)


def _fill_gaps(state: SelectionState) -> None:
    """Select the paragraphs, items and headings missing from a scope that is nearly all selected.

    Taken alone, a manual's section on "cookies" looks like a banner, and a repeated step like a
    repeated advertisement.
    """
    statistics, selected = state.statistics, state.selected
    units = statistics.page.units
    selected_sizes = statistics.sum_by_scope(map(mul, selected, statistics.sizes))
    next_start = 0
    for scope, selected_size, size in zip(
        statistics.page.scopes, selected_sizes, statistics.scope_sizes, strict=True
    ):
        if scope.start < next_start or selected_size < _MIN_SELECTED_SHARE * size:
            continue
        next_start = scope.end
        inside = [index for index in range(scope.start, scope.end) if selected[index]]
        for index in range(inside[0], inside[-1]):
            unit = units[index]
            if not unit.element.hidden and (
                unit.element.heading or unit.element.tag in _PROSE_TAGS
            ):
                selected[index] |= unit.linked_size < unit.size or not state.widget_roles[index]


def _select_code_and_tables(state: SelectionState) -> None:
    """Select code and tables between selected units, and a table that ends the selection."""
    statistics, selected = state.statistics, state.selected
    layout, units = statistics.page.layout, statistics.page.units
    for index, unit in enumerate(units):
        if selected[index]:
            continue
        if layout.blocks[unit.start].language is not None:
            selected[index] = any(
                selected[max(0, index - _NEIGHBOR_WINDOW) : index + _NEIGHBOR_WINDOW]
            )
        elif unit.element in layout.data_tables and unit.linked_size < unit.size / 2:
            is_boilerplate = unit.element.hidden or state.widget_roles[index]
            # A short table after the text may be its navigation; a long or headed one is not.
            is_content = not is_boilerplate and (
                unit.size > MAX_SMALL_PAGE_SIZE or units[index - 1].element.heading
            )
            selected[index] = any(selected[max(0, index - 2) : index]) and (
                bool(is_content) or any(selected[index : index + 3])
            )


def _deselect_closed_overlays(state: SelectionState) -> None:
    """Deselect the short lines of a form in a hidden dialog or drawer, such as a shop's filters."""
    statistics = state.statistics
    overlay_lines = [
        index
        for index, unit in compress(enumerate(state.units), state.selected)
        if unit.element.hidden
        and not statistics.prose[index]
        and statistics.roles[index] & _OVERLAY_FORM == _OVERLAY_FORM
    ]
    if 2 * state.sum_sizes(overlay_lines) < sum(compress(statistics.sizes, state.selected)):
        state.deselect_units(overlay_lines)


def _select_authors(state: SelectionState) -> None:
    """Select the author's name above each post of a thread, which separates the replies."""
    statistics, selected = state.statistics, state.selected
    scopes, selected_counts = statistics.page.scopes, statistics.sum_by_scope(selected)
    attributed_posts: set[int] = set()
    for index, unit in enumerate(statistics.page.units):
        if (
            unit.size > _MAX_AUTHOR_SIZE
            or unit.element.hidden
            or not statistics.roles[index] & _THREAD
        ):
            continue
        if _AUTHOR.search(unit.label) or _AUTHOR.search(unit.element.label):
            post = unit.scope
            while post and not selected_counts[post]:
                post = scopes[post].parent
            if (
                post not in attributed_posts
                and selected_counts[post] < selected_counts[0]
                and index - scopes[post].start < _NEIGHBOR_WINDOW
            ):
                attributed_posts.add(post)
                selected[index] = True


def _select_headings(state: SelectionState) -> None:
    """Select the heading before each selected unit, and the page's headline."""
    statistics, selected = state.statistics, state.selected
    units, scopes = statistics.page.units, statistics.page.scopes
    for index in reversed(range(len(units) - 1)):
        unit = units[index]
        if unit.element.heading and not selected[index] and selected[index + 1]:
            selected[index] = scopes[unit.scope].end > index + 1 and not unit.element.hidden
    index = statistics.headline
    is_title = units[index].text in statistics.metadata.window_title
    level = units[index].element.heading
    if (level == 1 or (level and is_title)) and any(selected[index : index + _HEADLINE_WINDOW]):
        selected[index] = True
