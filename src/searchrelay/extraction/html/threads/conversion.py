"""Converts the elements of a thread to `Post` values, and those to Markdown."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from searchrelay.extraction.html.layout import Block, Layout
from searchrelay.extraction.html.scoring.statistics import MIN_PROSE_SIZE
from searchrelay.extraction.html.threads.fields import FieldReader
from searchrelay.extraction.html.threads.quotes import abbreviate_quotes
from searchrelay.extraction.html.threads.structure import (
    PostElements,
    compute_depths,
    iter_ancestor_nodes,
)
from searchrelay.extraction.html.writing import MarkdownWriter
from searchrelay.extraction.posts import Post, format_posts

_ITEM_LABELS = frozenset({"Question", "Answer"})


def write_thread(
    layout: Layout, posts: Sequence[PostElements], indexes: Sequence[int], writer: MarkdownWriter
) -> tuple[str, dict[str, int]]:
    """Return the Markdown and anchors of a page whose selected blocks `indexes` include `posts`."""
    indexes = abbreviate_quotes(layout.blocks, indexes, {post.body for post in posts})
    converter = _PostConverter(layout, indexes, writer)
    preamble, anchors = writer.write_blocks(converter.list_selected(0, posts[0].body.start))
    flat_posts: list[tuple[int, Post]] = []
    next_starts = [*(post.start for post in posts[1:]), len(layout.blocks)]
    for post, depth, next_start in zip(posts, compute_depths(posts), next_starts, strict=True):
        flat_posts.append((depth, converter.convert_post(post, is_first=post is posts[0])))
        # Text between posts must not pass for the last post's.
        end = max((comment.end for comment in post.comments), default=post.end)
        if other_indexes := converter.list_selected(end, next_start):
            text, other_anchors = writer.write_blocks(other_indexes)
            flat_posts.append((-1, Post(body=text, label="Page text", anchors=other_anchors)))
    # A question can carry the class that marks its accepted answer.
    if any(post.accepted for _, post in flat_posts[1:]):
        flat_posts[0] = 0, replace(flat_posts[0][1], accepted=False)
    content, post_anchors = format_posts(_nest_posts(flat_posts), preamble)
    return content, post_anchors | anchors


class _PostConverter:
    def __init__(self, layout: Layout, indexes: Sequence[int], writer: MarkdownWriter) -> None:
        self._layout = layout
        self._indexes = indexes
        self._writer = writer
        self._anchor_indexes = [anchor.block_index for anchor in layout.anchors]

    def list_selected(self, start: int, end: int) -> Sequence[int]:
        return self._indexes[bisect_left(self._indexes, start) : bisect_left(self._indexes, end)]

    def convert_post(self, post: PostElements, *, is_first: bool) -> Post:
        body, fields, blocks = post.body, post.fields, self._layout.blocks
        end = post.comments[0].start if post.comments else post.end
        indexes = self.list_selected(body.start if is_first else post.start, end)
        if byline := post.byline:
            indexes = [index for index in indexes if index not in byline.indexes]
        text, anchors = self._writer.write_blocks(indexes, body)
        header_blocks = blocks[post.start : body.start] + blocks[body.end : end]
        item_types = (node.attrs.get("itemtype") for node in iter_ancestor_nodes(body.node))
        label = next(filter(None, item_types), "").rpartition("/")[2]
        return Post(
            body=text,
            label=label if label in _ITEM_LABELS else "",
            author=post.author,
            date=byline.date if byline else fields.read_date(header_blocks),
            score=fields.read_score(),
            accepted=fields.is_accepted(),
            comments=tuple(self._iter_comments(post)),
            anchors=self._get_header_anchors(post.start, end) | anchors,
        )

    def _iter_comments(self, post: PostElements) -> Iterator[Post]:
        blocks = self._layout.blocks
        excluded = {comment.node.mem_id for comment in post.comments}
        next_starts = [comment.start for comment in post.comments[1:]] + [post.end]
        for comment, next_start in zip(post.comments, next_starts, strict=False):
            indexes = range(comment.start, min(comment.end, next_start))
            longest = max((blocks[index] for index in indexes), key=_count_unlinked_chars)
            if body := comment.node.css_first('[itemprop~="text"]'):
                excluded.add(body.mem_id)
                body_text = "".join(body.text().split())
                text_indexes = [i for i in indexes if _is_part_of(blocks[i], body_text)]
            else:
                text_indexes = [i for i in indexes if _is_comment_text(blocks[i], longest)]
            fields = FieldReader(comment.node, body or longest.element.node, excluded)
            yield Post(
                body=self._writer.write_blocks(text_indexes or indexes, comment)[0],
                author=fields.author,
                date=fields.read_date([]),
                score=fields.read_score(),
                anchors=self._get_header_anchors(indexes.start, indexes.stop),
            )

    def _get_header_anchors(self, start: int, end: int) -> dict[str, int]:
        first, last = (bisect_left(self._anchor_indexes, index) for index in (start, end))
        return {anchor.name: 0 for anchor in self._layout.anchors[first:last]}


def _count_unlinked_chars(block: Block) -> int:
    return len(block.text) - block.linked_chars


def _is_comment_text(block: Block, longest: Block) -> bool:
    element = block.element
    return (
        block is longest
        or block.language is not None
        or _count_unlinked_chars(block) > MIN_PROSE_SIZE
        or (element.tag == "p" and element.parent is longest.element.parent)
    )


def _is_part_of(block: Block, compact_text: str) -> bool:
    opening = "".join(block.text.split())[:20]
    return len(opening) > 3 and not block.element.hidden and opening in compact_text


def _nest_posts(flat_posts: list[tuple[int, Post]]) -> list[Post]:
    """Build the reply tree from (depth, post) pairs in page order. Depth -1 joins no tree."""
    stack: list[tuple[int, Post]] = []
    for depth, post in reversed(flat_posts):
        replies = []
        while stack and stack[-1][0] > depth >= 0:
            replies.append(stack.pop()[1])
        stack.append((depth, replace(post, replies=tuple(replies))))
    return [post for _, post in reversed(stack)]
