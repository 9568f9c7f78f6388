"""Finds a thread by its repeated structure: similar elements that each have an author nearby."""

import re
from collections import defaultdict
from functools import lru_cache
from itertools import chain, islice
from math import ceil
from operator import attrgetter
from typing import NamedTuple

from searchrelay.extraction.html.layout import ElementNode
from searchrelay.extraction.html.scoring.statistics import compute_prefix_sums
from searchrelay.extraction.html.selection.state import SelectionState
from searchrelay.extraction.html.threads.structure import (
    PostElements,
    attach_comments,
    get_signature,
    iter_ancestor_nodes,
    locate_only_post,
    locate_posts,
    widen_first_post,
)
lazy from searchrelay.extraction.html.threads.bylines import find_byline

_POST_LABEL = re.compile(
    r"post|comm(?:ent|text)|message|answer|question|repl[yi]|thread|topic|forum|floor|usertext"
)
_FORUM_LABEL = re.compile(r" (?:bbp-reply|wpforo-post|post_body|postbody|message--post)")
_SIDEBAR_CLASSES = frozenset({"side", "sidebar"})
_THREAD_TYPES = frozenset({"discussionforumposting", "qapage"})
_MAX_GROUPS = 16
_MAX_ATTEMPTS = 5
_PROBE_COUNT = 6
_MIN_AUTHOR_SHARE = 0.5
_MIN_SELECTED_SHARE = 0.25
_MIN_SCORED_SHARE = 0.3
_MIN_INNER_SHARE = 0.75
_BASE_PROBABILITY = 0.15
_MIN_TITLE_SIZE = 25
_MAX_LOOKALIKE_LEVELS = 6


class _Group(NamedTuple):
    """Elements with one signature, of which `bodies` are the outermost.

    `gain` is higher the closer they fit the probable content.
    """

    gain: float
    scored_share: float
    bodies: list[ElementNode]
    members: list[ElementNode]


def find_posts(state: SelectionState) -> list[PostElements]:
    """Return the posts in page order, or an empty list unless the content is a thread."""
    schema_types = state.statistics.metadata.schema_types
    is_declared = not _THREAD_TYPES.isdisjoint(schema_types)
    # A product's reviews have the structure of posts, but the page is about the product.
    if "product" in schema_types and not is_declared:
        return []
    elements = _list_elements_in_posts(state)
    groups = _rank_groups(state, elements, is_declared)
    if is_declared and not groups:  # the class names may be generated
        groups = _rank_groups(state, state.page.elements, is_declared)
    only_body = _find_only_body(state, elements, is_declared)
    if not (groups or only_body):
        return []
    elements_by_node = {element.node.mem_id: element for element in state.page.layout.elements}
    narrowed = (_narrow_group(group, groups) for group in groups)
    attempts = list({tuple(group.bodies): group for group in narrowed}.values())[:_MAX_ATTEMPTS]
    candidates = chain(
        (locate_posts(group.bodies, elements_by_node) for group in attempts),
        (
            _locate_by_bylines(state, group.members, elements_by_node)
            for group in attempts
            if is_declared or _is_post_or_child(group.bodies[0])
        ),
    )
    for posts in filter(None, candidates):
        probes = posts[:: -(-len(posts) // _PROBE_COUNT)]
        if _is_teaser_list(state, probes):
            return []
        if _have_authors(probes):
            posts = [post for post in posts if not _is_lookalike(state, post)]
            if len(posts) > 1:
                if not posts[0].author:
                    widen_first_post(posts)
                attach_comments(posts, state.page.elements)
                return posts
    post = only_body and locate_only_post(only_body, elements_by_node)
    return [post] if post else []


def _list_elements_in_posts(state: SelectionState) -> list[ElementNode]:
    """Return the elements that have the label of a post, or are inside one."""
    elements = state.page.elements
    labels = set(filter(_is_post_label, set(map(attrgetter("label"), elements))))
    inside: dict[ElementNode | None, ElementNode] = {}
    for element in elements if labels else ():
        if element.parent in inside or element.label in labels:
            inside[element] = element
    return list(inside.values())


def _rank_groups(
    state: SelectionState, elements: list[ElementNode], is_declared: bool
) -> list[_Group]:
    """Return the groups of similar `elements` that hold much of the content, the best first."""
    groups: dict[object, list[ElementNode]] = defaultdict(list)
    for element in elements:
        if element.attributes and not element.heading and element.tag != "pre":
            groups[get_signature(element.tag, element.attributes)].append(element)
            if element.attributes.get("itemprop") == "text":
                groups["itemprop"].append(element)
    groups.pop(("p", ""), None)  # the paragraphs of the posts, as in `<p dir="auto">`
    sizes = state.statistics.sizes
    gain_before: list[float] = []
    ranked: list[_Group] = []
    for members in groups.values():
        if len(members) < 2 or len(bodies := _list_outermost(members)) < 2:
            continue
        ranges = list(map(state.get_unit_range, bodies))
        scored_share = sum(map(state.get_scored_share, ranges))
        if scored_share < _MIN_SCORED_SHARE:
            continue
        size = sum(map(state.sum_sizes, ranges))
        if is_declared or scored_share * state.scored_size >= _MIN_SELECTED_SHARE * size:
            gain_before = gain_before or compute_prefix_sums(
                size * (probability - _BASE_PROBABILITY)
                for size, probability in zip(sizes, state.probabilities, strict=True)
            )
            gain = sum(gain_before[units.stop] - gain_before[units.start] for units in ranges)
            ranked.append(_Group(gain, scored_share, bodies, members))
    return sorted(ranked, key=lambda group: -group.gain)[:_MAX_GROUPS]


def _list_outermost(elements: list[ElementNode]) -> list[ElementNode]:
    outermost = elements[:1]
    for element in elements[1:]:
        if outermost[-1].end <= element.start:
            outermost.append(element)
    return outermost


@lru_cache(maxsize=4096)
def _is_post_label(label: str) -> bool:
    return bool(_POST_LABEL.search(label.lower()))


def _is_post_or_child(element: ElementNode) -> bool:
    return _is_post_label(element.label) or _is_post_label((element.parent or element).label)


def _find_only_body(
    state: SelectionState, elements: list[ElementNode], is_declared: bool
) -> ElementNode | None:
    """Return the innermost of a forum page's `elements` that has most of the content."""
    if not (is_declared or _FORUM_LABEL.search("\n".join(map(attrgetter("label"), elements)))):
        return None
    body = None
    for element in elements:
        if element.attributes and element.tag in ("div", "article", "td"):
            is_main = state.get_scored_share(state.get_unit_range(element)) > _MIN_INNER_SHARE
            body = element if is_main else body
    return body


def _locate_by_bylines(
    state: SelectionState, members: list[ElementNode], elements_by_node: dict[int, ElementNode]
) -> list[PostElements]:
    """Return a post for each of `members`, which can contain their own headers and replies."""
    bodies = list({element.start: element for element in reversed(members)}.values())[::-1]
    posts = locate_posts(bodies, elements_by_node)
    for post in posts:
        post.byline = find_byline(state.page.layout.blocks, post.body, post.start, post.end)
    # One name throughout is a blog's archive, or a label such as "Date".
    return posts if len({post.byline.author for post in posts if post.byline}) > 1 else []


def _have_authors(posts: list[PostElements]) -> bool:
    """Whether enough of `posts` have an author. It reads no more of them than necessary."""
    required_count = max(2, ceil(_MIN_AUTHOR_SHARE * len(posts)))
    for index, post in enumerate(posts):
        if not 0 < required_count <= len(posts) - index:
            break
        required_count -= bool(post.author)
    return not required_count


def _narrow_group(outer: _Group, groups: list[_Group]) -> _Group:
    """Return the innermost group that has the text of `outer`, without headers and signatures."""
    min_share = _MIN_INNER_SHARE * outer.scored_share
    for group in groups:
        if (
            group.scored_share >= min_share
            and len(group.bodies) == len(outer.bodies)
            and all(map(_is_inside, group.bodies, outer.bodies))
        ):
            outer = group
    return outer


def _is_inside(inner: ElementNode, outer: ElementNode) -> bool:
    element = inner.parent
    while element and element is not outer and element.start >= outer.start:
        element = element.parent
    return element is outer


def _is_lookalike(state: SelectionState, post: PostElements) -> bool:
    """Whether an element only shares the posts' markup, as a sidebar or a column header can."""
    if not post.author:
        return not state.get_scored_share(state.get_unit_range(post.body))
    return any(
        node.tag == "aside" or _SIDEBAR_CLASSES & set((node.attributes.get("class") or "").split())
        for node in islice(iter_ancestor_nodes(post.root), _MAX_LOOKALIKE_LEVELS)
    )


def _is_teaser_list(state: SelectionState, posts: list[PostElements]) -> bool:
    """Whether the posts have linked titles of their own, as in a blog's or a forum's index."""
    titles = {
        unit.text
        for post in posts
        if "comment" not in post.body.label
        for index in state.get_units_between(
            post.start, post.end if post.byline else post.body.start
        )
        if (unit := state.units[index]).element.heading
        and unit.linked_size
        and unit.size > _MIN_TITLE_SIZE
        and not unit.text.startswith("Re:")
    }
    return len(titles) > max(1, len(posts) // 2)
