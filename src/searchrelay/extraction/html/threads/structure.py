"""Finds the extent, comments and reply depth of each post, given the bodies of all posts.

A post's *body* is the repeated element with its text. Its *root* is the ancestor that also holds
its header, comments and buttons, and on some sites its replies. A root can be a custom element,
which the layout treats as inline, so this module works on DOM nodes.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice, pairwise

from selectolax.lexbor import LexborNode

from searchrelay.extraction.html.layout import Attributes, ElementNode, get_integer_attribute
lazy from searchrelay.extraction.html.threads.bylines import Byline
lazy from searchrelay.extraction.html.threads.fields import FieldReader

MAX_POST_LEVELS = 12
_DIGITS = re.compile(r"\d+")
_COMMENT_LABEL = re.compile(r" comment(?:-item)?(?: |$)")
_REPLY_ITEM_LABEL = re.compile(r"li (?:.*[ _-])?(?:post|reply|comment)(?:-\d+)?(?: |$)")
_DEPTH_ATTRIBUTES = ("depth", "data-depth", "indent", "aria-level")
_DEPTH_SELECTOR = ", ".join(f"[{name}]" for name in _DEPTH_ATTRIBUTES)


# In a field's annotation, the classes themselves would load their modules for every page.
type _Fields = FieldReader
type _OptionalByline = Byline | None


@dataclass(slots=True, eq=False)
class PostElements:
    """One post. Its blocks run from `start` up to `end`, and do not include its replies."""

    body: ElementNode
    root: LexborNode
    start: int
    end: int
    fields: _Fields
    comments: list[ElementNode] = field(default_factory=list)
    byline: _OptionalByline = None

    @property
    def author(self) -> str:
        return self.byline.author if self.byline else self.fields.author


def locate_posts(
    bodies: list[ElementNode], elements_by_node: dict[int, ElementNode]
) -> list[PostElements]:
    """Return a post for each body. `elements_by_node` is keyed by the node's `mem_id`."""
    chains = _list_own_ancestors(bodies)
    # The first post of a list also has the list among its own ancestors, and a signature with the
    # markup of a body has fewer than a post. A high percentile of the rest is a post's level count.
    level_count = sorted(map(len, chains[1:]))[(len(chains) - 2) * 3 // 4]
    roots = [chain[:level_count][-1] for chain in chains]
    excluded = {node.mem_id for node in roots} | {body.node.mem_id for body in bodies}
    posts = [
        _build_post(body, root, excluded, elements_by_node)
        for body, root in zip(bodies, roots, strict=True)
    ]
    for post, following in pairwise(posts):
        following.start = max(following.start, min(post.body.end, following.body.start))
        is_inline = post.root.mem_id not in elements_by_node
        post.end = following.start if is_inline else min(post.end, following.start)
    return posts


def locate_only_post(
    body: ElementNode, elements_by_node: dict[int, ElementNode]
) -> PostElements | None:
    """Return the post of a thread with no replies, or None if no author and date are near it."""
    for root in islice(iter_ancestor_nodes(body.node), 1, MAX_POST_LEVELS):
        if root.tag in ("main", "body"):
            break
        post = _build_post(body, root, {body.node.mem_id}, elements_by_node)
        if post.author and post.fields.read_date([]):
            return post
    return None


def widen_first_post(posts: list[PostElements]) -> None:
    """Read the first post's fields from all that it shares with no reply: its markup can differ."""
    body = posts[0].body.node
    shared = {node.mem_id for node in iter_ancestor_nodes(posts[1].body.node)}
    for root in islice(iter_ancestor_nodes(body), 1, MAX_POST_LEVELS):
        if root.mem_id in shared:
            break
        posts[0].fields = FieldReader(root, body, {body.mem_id})


def _build_post(
    body: ElementNode,
    root: LexborNode,
    excluded: set[int],
    elements_by_node: dict[int, ElementNode],
) -> PostElements:
    elements = filter(None, (elements_by_node.get(node.mem_id) for node in root.traverse()))
    first = next(elements, body)
    fields = FieldReader(root, body.node, excluded)
    return PostElements(body, root, first.start, max(body.end, first.end), fields)


def attach_comments(posts: list[PostElements], elements: list[ElementNode]) -> None:
    """Add to each post the comment elements between its body and its end, nested or not."""
    body_ends = [post.body.end for post in posts]
    for element in elements:
        if _is_comment(element):
            post = posts[max(0, bisect_right(body_ends, element.start) - 1)]
            if post.body.end <= element.start and element.end <= post.end:
                if post.comments and post.comments[-1].start == element.start:
                    continue  # the same comment's inner element
                post.comments.append(element)
                post.fields.exclude_node(element.node)


def compute_depths(posts: Sequence[PostElements]) -> list[int]:
    """Return each post's reply depth, from the nesting of its elements or a depth attribute."""
    depths: list[int] = []
    open_posts: list[PostElements] = []
    for post in posts:
        while open_posts and not _is_reply(post.body.node, open_posts[-1].body.node):
            open_posts.pop()
        depths.append(len(open_posts))
        open_posts.append(post)
    return depths if any(depths) else [_read_depth_attribute(post.root) for post in posts]


def get_signature(tag: str | None, attributes: Attributes) -> tuple[str | None, str]:
    """Return what repeated elements share: the tag, and the first class or else the id."""
    get = attributes.get
    names = (get("class") or get("id") or get("itemprop") or "").split(None, 1)
    return tag, _DIGITS.sub("", names[0]) if names else ""


def iter_ancestor_nodes(node: LexborNode | None) -> Iterator[LexborNode]:
    """Yield `node` and then its ancestor elements."""
    while node is not None and node.is_element_node:
        yield node
        node = node.parent


def _is_comment(element: ElementNode) -> bool:
    """Whether `element` has the class "comment", or is a list item that is a dated post."""
    if _COMMENT_LABEL.search(element.label):
        return True
    return bool(
        _REPLY_ITEM_LABEL.match(element.label)
        and element.end - element.start > 1
        and element.node.css_first('time, [class*="time" i], [class*="date" i]')
    )


def _list_own_ancestors(bodies: list[ElementNode]) -> list[list[LexborNode]]:
    """For each body, return it and those of its ancestors that hold no earlier body."""
    seen: set[int] = set()
    chains: list[list[LexborNode]] = []
    for body in bodies:
        chains.append([])
        for node in iter_ancestor_nodes(body.node):
            if node.mem_id in seen or (chains[-1] and node.tag in ("main", "body")):
                break
            seen.add(node.mem_id)
            chains[-1].append(node)
    return [chain[:MAX_POST_LEVELS] for chain in chains]


def _is_reply(body: LexborNode, parent_body: LexborNode) -> bool:
    """Whether the element that holds both bodies recurs inside itself, around `body`."""
    chain = list(islice(iter_ancestor_nodes(body), 2 * MAX_POST_LEVELS))
    levels = {node.mem_id: level for level, node in enumerate(chain)}
    for level, node in enumerate(islice(iter_ancestor_nodes(parent_body), MAX_POST_LEVELS)):
        if node.mem_id in levels:
            inner = chain[level] if level < levels[node.mem_id] else None
            return inner is not None and (
                get_signature(inner.tag, inner.attributes)
                == get_signature(node.tag, node.attributes)
            )
    return False


def _read_depth_attribute(root: LexborNode) -> int:
    node = root.css_first(_DEPTH_SELECTOR)
    attributes = node.attributes if node else {}
    return max(0, *(get_integer_attribute(attributes, name, 0) for name in _DEPTH_ATTRIBUTES))
