"""Adjusts the selection to a thread's posts."""

import re
from collections import Counter

from searchrelay.extraction.html.layout import ElementNode
from searchrelay.extraction.html.selection.duplicates import MIN_DUPLICATE_SIZE
from searchrelay.extraction.html.selection.state import SelectionState
from searchrelay.extraction.html.threads.structure import PostElements

_MIN_MAIN_THREAD_SHARE = 0.5
_EXPAND_LINK_LABEL = re.compile(r"expand[-_]?(?:link|button)", re.IGNORECASE)
_SIGNATURE_LABEL = re.compile(r"[ _-](?:signature|sig)(?: |$)", re.IGNORECASE)


def select_posts(state: SelectionState, posts: list[PostElements]) -> list[PostElements]:
    """Select every body and comment, and deselect the short text that the post headers replace.

    Return the distinct posts.
    """
    layout, units, prose = state.page.layout, state.units, state.statistics.prose
    thread = state.get_units_between(posts[0].start, posts[-1].end)
    for index in thread:
        unit = units[index]
        state.selected[index] &= bool(
            (prose[index] and not _is_signature(unit.element))
            or unit.element.heading == 1
            or index == state.statistics.headline
            or unit.element in layout.data_tables
            or layout.blocks[unit.start].language is not None
        )
    # What follows the container of a page's main thread is other topics and sign-up prompts.
    if len(posts) > 1 and state.get_scored_share(thread) > _MIN_MAIN_THREAD_SHARE:
        container = posts[-1].body
        while container.parent and container.start > posts[-2].start:
            container = container.parent
        for index in range(max(thread.stop, state.get_unit_range(container).stop), len(units)):
            state.selected[index] &= index == state.statistics.headline
    controls = _find_control_texts(state, posts)
    for post in posts:
        for element in (post.body, *post.comments):
            state.select_units(
                index
                for index in state.get_unit_range(element)
                if (element.hidden or prose[index] or not units[index].element.hidden)
                and units[index].text not in controls
            )
    _deselect_body_boilerplate(state, posts)
    return _remove_duplicate_posts(state, posts)


def _find_control_texts(state: SelectionState, posts: list[PostElements]) -> set[str]:
    """Return the short texts, such as "Reply", that recur in bodies which include their header."""
    counts = Counter(
        text
        for post in posts
        if post.byline
        for text in {
            state.units[index].text
            for index in state.get_units_between(post.start, post.end)
            if state.probabilities[index] < state.threshold
        }
        if len(text) < MIN_DUPLICATE_SIZE
    )
    return {text for text, count in counts.items() if count > max(2, len(posts) // 2)}


def _is_signature(element: ElementNode) -> bool:
    parent = element.parent or element
    return (
        "signature" in f"{element.label} {parent.label} {(parent.parent or parent).label}".lower()
    )


def _deselect_body_boilerplate(state: SelectionState, posts: list[PostElements]) -> None:
    """Deselect the signatures and the "expand" links of quotations that lie inside the bodies."""
    bodies = {post.body for post in posts}
    inside: set[ElementNode | None] = set()
    for element in state.page.elements:
        if element.parent in bodies or element.parent in inside:
            inside.add(element)
            units = state.get_unit_range(element)
            if _SIGNATURE_LABEL.search(element.label) or (
                _EXPAND_LINK_LABEL.search(element.label)
                and state.sum_sizes(units) < MIN_DUPLICATE_SIZE
            ):
                state.deselect_units(units)


def _remove_duplicate_posts(state: SelectionState, posts: list[PostElements]) -> list[PostElements]:
    """Return `posts` without those that repeat an earlier one, as a `noscript` version does."""
    blocks = state.page.layout.blocks
    first_posts: dict[str, PostElements] = {}
    distinct = []
    for post in posts:
        text = "".join(block.text for block in blocks[post.body.start : post.body.end])
        first = first_posts.setdefault(text, post)
        if (
            first is not post
            and len(text) >= MIN_DUPLICATE_SIZE
            and first.author == post.author
            and not (post.comments or post.fields.is_accepted())
        ):
            state.deselect_units(state.get_units_between(post.start, post.end))
        else:
            distinct.append(post)
    return distinct
