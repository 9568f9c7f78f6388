"""Format selected passages as Markdown in page order, each below the labels of its path."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from msgspec.structs import replace

from searchrelay.markdown.escaping import escape_plain_text, format_code_block
from searchrelay.markdown.links import unwrap_links
from searchrelay.markdown.outline import PAGE_MARKER_LEVEL, Heading, MarkdownOutline, Term
from searchrelay.markdown.truncation import TextBudget, truncate_text
from searchrelay.passages.splitting import Label, Passage, TableHeader

GAP = "[…]"
_MIN_TITLE_CHARS = 40

_OPENING_FENCE = re.compile(r"([^`~\n]*+)(`++|~++)[^\n]*+\n")
_NON_BLANK = re.compile(r"\S")
_INDENT = re.compile(r" *")


@dataclass(frozen=True, slots=True)
class PassageFormatter:
    """In a search, links lose their targets, a verbatim file is fenced, and a heading that
    repeats the source's `title` is omitted."""

    outline: MarkdownOutline
    budget: TextBudget
    is_search: bool = False
    title: str = ""

    def format_passages(self, passages: Iterable[Passage]) -> str:
        text, output = self.outline.text, ""
        previous: Passage | None = None
        for run in self._merge_adjacent(passages):
            position = previous.end if previous else 0
            labels = [label for label in run.path if label.start >= position]
            if previous:
                next_start = labels[0].start if labels else run.start
                has_gap = _NON_BLANK.search(text, position, next_start)
                output += self._get_separator(previous, run) if has_gap else "\n\n"
            body = self._format_run(run, labels)
            output += body.lstrip(" ") if output.endswith(" ") else body
            output, previous = output.rstrip(), run
        return output.lstrip("\n")

    def format_label(self, label: Label) -> str:
        """The label's text with the line breaks that follow it."""
        text = self.outline.text
        if isinstance(label, TableHeader):
            return self._format_prose(text[label.start : label.end])
        title = self.outline.get_title(label)
        # A long signature must leave space for its passage, which is wrong without it.
        max_chars = max(min(self.budget) // 4, _MIN_TITLE_CHARS)
        shown = escape_plain_text(truncate_text(title, max_chars))
        if isinstance(label, Heading):
            is_redundant = label.level == 1 and title.casefold() in self.title.casefold()
            level = 2 if label.level == PAGE_MARKER_LEVEL else label.level
            return "" if is_redundant else f"{'#' * level} {shown}\n\n"
        return f"{_get_indent(text, label.start)}- **{shown}**\n\n"

    def format_body(self, passage: Passage) -> str:
        """The passage's text. Part of a code block gets its fences back."""
        text, start = self.outline.text, passage.start
        body = text[start : passage.end].rstrip().lstrip("\n")
        if self.outline.verbatim:
            return format_code_block(body) if self.is_search else body
        if (code := self.outline.find_code_block(start)) and (
            fence := _OPENING_FENCE.match(text, code.start)
        ):
            opening = fence[0] if start >= fence.end() else ""
            closing = f"\n{' ' * len(fence[1])}{fence[2]}" if passage.end < code.end else ""
            return opening + body + closing
        if passage.path and isinstance(passage.path[-1], Term) and text[start - 1] != "\n":
            body = f"{_get_indent(text, passage.path[-1].start)}  {body}"
        return self._format_prose(body)

    def _format_run(self, run: Passage, labels: list[Label]) -> str:
        """A definition that starts on its term's line stays there."""
        prefix, body = "".join(map(self.format_label, labels)), self.format_body(run)
        if labels and labels[-1].end == run.start and self.outline.text[run.start - 1] != "\n":
            return f"{prefix.rstrip()}: {body.lstrip()}"
        return prefix + body

    def _format_prose(self, text: str) -> str:
        return unwrap_links(text) if self.is_search else text

    def _merge_adjacent(self, passages: Iterable[Passage]) -> list[Passage]:
        runs: list[Passage] = []
        for passage in sorted(passages):
            if (
                runs
                and runs[-1].end == passage.start
                and (self.outline.verbatim or runs[-1].block_start == passage.block_start)
            ):
                runs[-1] = replace(runs[-1], end=passage.end)
            else:
                runs.append(passage)
        return runs

    def _get_separator(self, previous: Passage, run: Passage) -> str:
        """Mark omitted text without ending the table or paragraph that both runs are in."""
        if previous.block_start == run.block_start and not (
            self.outline.verbatim or self.outline.find_code_block(run.start)
        ):
            if run.path and isinstance(run.path[-1], TableHeader):
                return f"\n{_get_indent(self.outline.text, run.block_start)}| {GAP} |\n"
            # Across lines, the end of one list item would read as part of another.
            if self.outline.text.find("\n", previous.end - 1, run.start) < 0:
                return f" {GAP} "
        return f"\n\n{GAP}\n\n"


def _get_indent(text: str, line_start: int) -> str:
    match = _INDENT.match(text, line_start)
    return match[0] if match else ""
