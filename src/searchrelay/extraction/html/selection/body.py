"""Completes the body of a document.

The scorer was trained mostly on articles, so it gives a low score to short lines, lists of links
and whatever lies far below the headline. Inside the body's container those are content.
"""

import re
from collections.abc import Iterator
from operator import mul

from searchrelay.extraction.html.layout import CODE, Block, ElementNode
from searchrelay.extraction.html.scoring.roles import combine_roles, split_label
from searchrelay.extraction.html.selection.state import SelectionState

_CONTAINER_SHARE = 0.9
_MIN_BODY_SELECTED_SHARE = 0.75
_MIN_DOMINANT_KIND_SHARE = 0.6
_TEXT_TAGS = frozenset({"p", "li", "dt", "dd", "blockquote", "pre", "table", "iframe"})
_MANUAL_GENERATOR = re.compile(
    r"sphinx|docutils|docbook|asciidoc|antora|doxygen|gtk-doc|gi-docgen|mkdocs|docusaurus|vitepress"
    r"|vuepress|starlight|gitbook|mdbook|rustdoc|javadoc|texi2|makeinfo|pandoc|groff|pdoc|docfx",
    re.IGNORECASE,
)
_RELATIVE_PAGE_LINK = re.compile(r"[\w.][^:?#]*(?:\.html?|/)(?:#|$)")
_PAGE_FRAME_ROLES = combine_roles("navigation footer")
_MAX_MANUAL_CLASS_COUNT = 80
_MIN_RELATIVE_LINK_SHARE = 0.5
_MIN_SECTIONS, _MIN_CODE_UNITS = 2, 3
_MIN_ANCHORED_SHARE = 0.25
_MIN_MANUAL_SELECTED_SHARE = 0.3
_HEADLINE_WINDOW = 16


def complete_body(state: SelectionState) -> None:
    """Select what the scorer left out of the body's container."""
    container = _find_container(state)
    if _is_generated_manual(state):
        state.is_manual = True
        # Links above both the headline and the scorer's selection are the site's menu.
        start = min(state.statistics.headline, state.selected.index(True))
        state.select_units(
            index
            for index in state.list_candidates(state.get_unit_range(_find_landmark(container)))
            if index >= start
            or 2 * state.units[index].linked_size < state.units[index].size
            or state.units[index].element.heading > 1
        )
        state.select_units(_iter_inner_widget_units(state, container))
        return
    if manual_units := _list_manual_units(state):
        state.is_manual = True
        state.select_units(manual_units)
    inside = state.list_candidates(state.get_unit_range(container))
    state.select_units(_list_dominant_kind(state, inside))
    if state.sum_selected_sizes(inside) >= _MIN_BODY_SELECTED_SHARE * state.sum_sizes(inside):
        first, last = state.get_selected_bounds()
        start = min(first, state.statistics.headline)
        state.select_units(
            index for index in inside if index >= start and _is_body_text(state, index, last)
        )


def find_top_heading(state: SelectionState) -> int:
    """Return the index of the `h1` shortly before the first selected unit, or else of that unit."""
    first = state.selected.index(True)
    for index in range(first, -1, -1)[:_HEADLINE_WINDOW]:
        element = state.units[index].element
        if element.heading == 1 and not element.hidden:
            return index
    return first


def _find_container(state: SelectionState) -> ElementNode:
    """Return the innermost element that holds nearly all of the scorer's selection."""
    return next(
        scope.element
        for scope in reversed(state.page.scopes)
        if state.get_scored_share(range(scope.start, scope.end)) >= _CONTAINER_SHARE
    )


def _find_landmark(element: ElementNode) -> ElementNode:
    """Return the nearest `main` landmark at or above `element`, or else the page's body."""
    while element.parent and element.tag != "main" and element.attributes.get("role") != "main":
        element = element.parent
    return element


def _iter_inner_widget_units(state: SelectionState, container: ElementNode) -> Iterator[int]:
    """Yield a manual's side notes and tables of contents, whose markup resembles boilerplate."""
    if container.parent is None:
        return
    for index in state.get_unit_range(container):
        unit, roles = state.units[index], state.widget_roles[index]
        if roles and not unit.element.hidden:
            if roles & _PAGE_FRAME_ROLES:
                parent_label = unit.element.parent.label if unit.element.parent else ""
                if "toc" in split_label(f"{unit.element.label} {parent_label}"):
                    yield index
            elif unit.element.tag == "p" or 2 * unit.linked_size < unit.size:
                yield index


def _is_generated_manual(state: SelectionState) -> bool:
    """Whether a documentation generator wrote the page.

    Those that do not name themselves still link their pages by relative file paths.
    """
    if _MANUAL_GENERATOR.search(state.statistics.metadata.generator):
        return True
    if state.class_count > _MAX_MANUAL_CLASS_COUNT:
        return False
    targets = [
        target
        for block in state.page.layout.blocks
        if block.linked_chars
        for _, _, target in block.runs
        if target and target[0] != "#"
    ]
    relative_count = sum(map(bool, map(_RELATIVE_PAGE_LINK.match, targets)))
    return relative_count > _MIN_RELATIVE_LINK_SHARE * len(targets)


def _is_body_text(state: SelectionState, index: int, last_selected: int) -> bool:
    """Whether a unit is running text. After the selection, links and headings are other pages'."""
    unit = state.units[index]
    if index < last_selected and (unit.element.heading or unit.element.tag == "p"):
        return True
    return unit.element.tag in _TEXT_TAGS and 2 * unit.linked_size < unit.size


def _list_dominant_kind(state: SelectionState, inside: list[int]) -> list[int]:
    """Return the other paragraphs of the kind that makes up most of the selection.

    Those outside the container, which lists `inside`, count only if most of the kind is selected.
    """
    statistics = state.statistics
    sizes = statistics.sum_by_kind(map(mul, state.selected, statistics.sizes))
    max_size = max(sizes)
    kind = sizes.index(max_size)
    if 2 * max_size <= sum(sizes):
        return []
    is_mostly_selected = max_size >= _MIN_DOMINANT_KIND_SHARE * statistics.kind_sizes[kind]
    return [
        index
        for index in (state.candidates if is_mostly_selected else inside)
        if statistics.kinds[index] == kind and statistics.prose[index]
    ]


def _list_manual_units(state: SelectionState) -> list[int]:
    """Return text with code under anchored headings or terms, up to the end of their container."""
    units, scopes, layout = state.units, state.page.scopes, state.page.layout
    anchored = {anchor.block_index for anchor in layout.anchors}
    headings = [index for index in state.candidates if units[index].element.heading > 1]
    terms = [index for index in state.candidates if units[index].element.tag == "dt"]
    sections = sorted(index for index in headings + terms if units[index].start in anchored)
    if len(sections) < max(_MIN_SECTIONS, _MIN_ANCHORED_SHARE * len(headings)):
        return []
    container = scopes[units[sections[0]].scope]
    while container.end <= sections[-1]:
        container = scopes[container.parent]
    inside = state.list_candidates(range(find_top_heading(state), container.end))
    if sum(_has_code(layout.blocks[units[index].start]) for index in inside) < _MIN_CODE_UNITS:
        return []
    is_content = state.sum_selected_sizes(inside) >= _MIN_MANUAL_SELECTED_SHARE * state.sum_sizes(
        inside
    )
    return inside if is_content else []


def _has_code(block: Block) -> bool:
    return block.language is not None or any(marks & CODE for _, marks, _ in block.runs)
