"""Questions with known answers, and answer recall, for the passage benchmarks.

A data directory holds `questions.jsonl` (id, subset, query, pages, answers) and `pages.jsonl.gz`
(id, title, html). A subset's name starts with `page-` (a focus) or `search-` (several results).
"""

import gzip
import json
import re
import unicodedata
from collections import defaultdict
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import searchrelay
from searchrelay.markdown.outline import MarkdownOutline, remove_link_targets
from searchrelay.markdown.truncation import TextBudget
from searchrelay.passages.selection import SourceText, select_passages, select_source_passages

LONG_ANSWER_CHARS = 40
_NGRAM_CHARS = 8
_MIN_NGRAM_COVERAGE = 0.8


class Question(NamedTuple):
    subset: str
    query: str
    pages: list[searchrelay.Page]
    answers: list[str]

    @property
    def group(self):
        return self.subset.partition("-")[0]


def load_questions(directory: Path) -> list[Question]:
    with gzip.open(directory / "pages.jsonl.gz") as lines:
        pages = {row["id"]: _convert_page(row["html"]) for row in map(json.loads, lines)}
    return [
        Question(
            row["subset"],
            row["query"],
            [pages[page_id] for page_id in row["pages"]],
            [normalize_text(answer) for answer in row["answers"]],
        )
        for row in map(json.loads, (directory / "questions.jsonl").read_bytes().splitlines())
    ]


def select_with_searchrelay(question: Question, max_bytes: int) -> str:
    budget = TextBudget(max_bytes, max_bytes)
    if question.group == "search":
        sources = [SourceText(page, page.title) for page in question.pages]
        return "".join(select_source_passages(question.query, sources, budget))
    outline = MarkdownOutline(question.pages[0].content)
    focused = select_passages(outline, question.query, 0, budget)
    return focused.content if focused else ""


def normalize_text(text: str) -> str:
    folded = unicodedata.normalize("NFKC", remove_link_targets(text)).casefold()
    return re.sub(r"[\W_]+", "", folded)


def list_ngrams(text: str) -> list[str]:
    return [text[start : start + _NGRAM_CHARS] for start in range(len(text) - _NGRAM_CHARS + 1)]


def is_answered(question: Question, reply: str) -> bool:
    """A short answer must occur exactly, and a long one in most of its character n-grams."""
    text = normalize_text(reply)
    return any(
        answer in text
        if len(answer) < LONG_ANSWER_CHARS
        else mean(ngram in text for ngram in list_ngrams(answer)) >= _MIN_NGRAM_COVERAGE
        for answer in question.answers
    )


def compute_recall(questions: list[Question], replies: list[str]) -> dict[str, float]:
    """Return the recall of `page` and of `search`, each the mean over its subsets."""
    outcomes = defaultdict(lambda: defaultdict(list))
    for question, reply in zip(questions, replies, strict=True):
        outcomes[question.group][question.subset].append(is_answered(question, reply))
    return {group: mean(map(mean, subsets.values())) for group, subsets in outcomes.items()}


def _convert_page(html: str) -> searchrelay.Page:
    return searchrelay.extract(html.encode(), "https://example.com/", "text/html; charset=utf-8")
