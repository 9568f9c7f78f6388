"""Abbreviates a long quotation of an earlier post, whose full text the output already has."""

from collections.abc import Iterator, Sequence

from searchrelay.extraction.html.layout import Block, ElementNode
from searchrelay.extraction.html.selection.ancestors import AncestorFinder

_TABLE_TAGS = frozenset({"tr", "th", "td"})
_MIN_QUOTE_CHARS = 200
_OPENING_CHARS, _CLOSING_CHARS = 70, 30


def abbreviate_quotes(
    blocks: list[Block], indexes: Sequence[int], bodies: set[ElementNode]
) -> list[int]:
    """Replace each such quotation in `blocks` by its opening and closing words.

    Return the selected `indexes` that remain.
    """
    removed: set[int] = set()
    for run in list(_iter_quoted_runs(blocks, indexes, bodies)):
        text = " ".join(blocks[index].text for index in run)
        if len(text) >= _MIN_QUOTE_CHARS:
            # Whole words only: a truncated number would be a different number.
            opening = text[:_OPENING_CHARS].rpartition(" ")[0]
            closing = text[-_CLOSING_CHARS:].partition(" ")[2]
            if 2 * len(opening) > _OPENING_CHARS:
                excerpt = f"{opening} […] {closing}".rstrip()
                blocks[run[0]] = Block(blocks[run[0]].element, excerpt, [(excerpt, 0, None)])
                removed.update(run[1:])
    return [index for index in indexes if index not in removed]


def _iter_quoted_runs(
    blocks: list[Block], indexes: Sequence[int], bodies: set[ElementNode]
) -> Iterator[list[int]]:
    """Yield consecutive blocks of one `blockquote` that equal consecutive earlier unquoted ones."""
    # Some forums use `blockquote` for the body itself.
    quotes = AncestorFinder(lambda item: item.tag == "blockquote" and item not in bodies)
    positions: dict[str, int] = {}
    run: list[int] = []
    expected = None
    for position, index in enumerate(index for index in indexes if blocks[index].text):
        block = blocks[index]
        quote = quotes.find_nearest(block.element)
        if quote is None:
            positions.setdefault(block.text, position)
        is_running_text = block.language is None and block.element.tag not in _TABLE_TAGS
        source = positions.get(block.text) if quote and is_running_text else None
        if run and (quote, source) != expected:
            yield run
            run = []
        if source is not None:
            run.append(index)
            expected = quote, source + 1
    if run:
        yield run
