"""Spend a size budget on the passages that best match a query, in one page or across several."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from searchrelay.markdown.outline import MarkdownOutline
from searchrelay.markdown.truncation import TextBudget
from searchrelay.passages.duplicates import DuplicateFilter
from searchrelay.passages.formatting import GAP, PassageFormatter
from searchrelay.passages.ranking import Candidate, SplitPage, rank_passages
from searchrelay.passages.splitting import (
    Label,
    Passage,
    TableHeader,
    measure_bytes_per_char,
    split_passages,
)
from searchrelay.types.results import Page

_BYTES_PER_SEED = 100
# Selection ends after this many passages in a row were too large for the remaining budget.
_MAX_REJECTIONS = 12
_PROBE_CHARS = 16


class FocusedText(NamedTuple):
    """`passages` are those that `content` shows, in page order."""

    content: str
    passages: list[Passage]


class SourceText(NamedTuple):
    """What a search has for one result. `page` is None if it was not read."""

    page: Page | None
    title: str = ""
    snippet: str = ""


def select_passages(
    outline: MarkdownOutline, query: str, start: int, budget: TextBudget
) -> FocusedText | None:
    """Select the best passages from offset `start` on. None if nothing matches `query`."""
    passages = split_passages(outline, _get_max_bytes(outline.text, budget))
    page = SplitPage(outline, [passage for passage in passages if passage.end > start])
    selection = _Selection([page], [PassageFormatter(outline, budget)], budget)
    [content] = selection.select_texts(query, 1)
    selected = sorted(passage for _, passage in selection.selected)
    return FocusedText(content, selected) if selected else None


def select_source_passages(
    query: str, sources: Sequence[SourceText], budget: TextBudget
) -> list[str]:
    """Return each source's passages, or "" if it has none. Their total size fits `budget`."""
    pages: list[SplitPage] = []
    formatters: list[PassageFormatter] = []
    for rank, source in enumerate(sources):
        page = source.page or Page(content="")
        for outline, is_snippet in (
            (MarkdownOutline.from_page(page), False),
            (MarkdownOutline(source.snippet), True),
        ):
            passages = split_passages(outline, _get_max_bytes(outline.text, budget))
            if is_snippet:
                # The page's own copy is better, since it has its path and its neighbors.
                passages = [
                    passage
                    for passage in passages
                    if not _is_quotation(outline.text[passage.start : passage.end], page.content)
                ]
            pages.append(SplitPage(outline, passages, rank, is_snippet))
            formatters.append(PassageFormatter(outline, budget, is_search=True, title=source.title))
    return _Selection(pages, formatters, budget).select_texts(query, len(sources))


class _Selection:
    """Adds passages from the best down by their estimated size, then verifies the actual size."""

    def __init__(
        self, pages: Sequence[SplitPage], formatters: Sequence[PassageFormatter], budget: TextBudget
    ) -> None:
        self.selected: list[tuple[int, Passage]] = []
        self._pages, self._formatters, self._budget = pages, formatters, budget

    def select_texts(self, query: str, source_count: int) -> list[str]:
        count = min(self._budget.utf8_bytes, 3 * self._budget.chars) // _BYTES_PER_SEED
        self._fill_budget(rank_passages(query, self._pages, count))
        while True:
            texts = self._format_texts(source_count)
            if self._budget.subtract_text("".join(texts)):
                return texts
            if len(self.selected) == 1:
                return [text[: self._budget.find_max_end(text, 0)] for text in texts]
            del self.selected[-max(len(self.selected) // 50, 1) :]

    def _fill_budget(self, candidates: Sequence[Candidate]) -> None:
        budget, duplicates, rejection_count = self._budget, DuplicateFilter(), 0
        paid_labels: set[tuple[int, Label]] = set()
        indexes: set[tuple[int, int]] = set()
        bodies: set[tuple[int, tuple[Label, ...], str]] = set()
        queue = [(each.page_index, each.passage_index) for each in reversed(candidates)]
        while queue:
            page_index, index = queue.pop()
            page, formatter = self._pages[page_index], self._formatters[page_index]
            passage = page.passages[index]
            body = formatter.format_body(passage)
            if (page_index, passage.path, body) in bodies:
                continue
            labels = [label for label in passage.path if (page_index, label) not in paid_labels]
            neighbor_count = len(indexes & {(page_index, index - 1), (page_index, index + 1)})
            separator = (f"\n\n{GAP}\n\n", "\n\n", "")[neighbor_count] if self.selected else ""
            remaining = budget.subtract_text(
                "".join(map(formatter.format_label, labels)) + body + separator
            )
            if remaining is None and not self.selected:
                self.selected.append((page_index, _shorten_path(formatter, passage, budget)))
                return
            if remaining is None:
                if (rejection_count := rejection_count + 1) == _MAX_REJECTIONS:
                    return
            elif len(self._pages) == 1 or duplicates.add_if_novel(page.rank, body):
                self.selected.append((page_index, passage))
                budget, rejection_count = remaining, 0
                indexes.add((page_index, index))
                bodies.add((page_index, passage.path, body))
                paid_labels.update((page_index, label) for label in labels)
                if _introduces_next(page, index, body):
                    queue.append((page_index, index + 1))

    def _format_texts(self, source_count: int) -> list[str]:
        by_page: defaultdict[int, list[Passage]] = defaultdict(list)
        for page_index, passage in self.selected:
            by_page[page_index].append(passage)
        parts: list[list[str]] = [[] for _ in range(source_count)]
        # A snippet goes first, where it is below none of the page's headings.
        for page_index in sorted(by_page, key=lambda index: not self._pages[index].is_snippet):
            text = self._formatters[page_index].format_passages(by_page[page_index])
            parts[self._pages[page_index].rank].append(text)
        return [f"\n\n{GAP}\n\n".join(filter(None, texts)) for texts in parts]


def _introduces_next(page: SplitPage, index: int, body: str) -> bool:
    """Whether a passage is incomplete without the next, as "Run:" or a table's caption is."""
    if index + 1 == len(page.passages):
        return False
    passage, following = page.passages[index : index + 2]
    is_code = page.outline.find_code_block
    if following.path[: len(passage.path)] != passage.path or is_code(passage.start):
        return False
    if body.endswith((":", "：")):
        return True
    starts_table = following.path != passage.path and isinstance(following.path[-1], TableHeader)
    return passage.start == passage.block_start and (starts_table or bool(is_code(following.start)))


def _shorten_path(formatter: PassageFormatter, passage: Passage, budget: TextBudget) -> Passage:
    """Drop the outer labels of the best passage until it fits `budget`."""
    while passage.path and not budget.subtract_text(formatter.format_passages([passage])):
        passage = replace(passage, path=passage.path[1:])
    return passage


def _get_max_bytes(text: str, budget: TextBudget) -> int:
    return min(budget.utf8_bytes, int(budget.chars * measure_bytes_per_char(text)))


def _is_quotation(passage: str, page_text: str) -> bool:
    """Whether `page_text` contains most of `passage`. Markup in the page breaks some probes."""
    probes = [
        passage[start : start + _PROBE_CHARS]
        for start in range(0, max(len(passage) - _PROBE_CHARS, 0) + 1, _PROBE_CHARS)
    ]
    return 4 * sum(probe in page_text for probe in probes) >= 3 * len(probes)
