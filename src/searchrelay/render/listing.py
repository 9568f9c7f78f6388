"""Fit a search's sources into a budget: links first, then passages, then snippets."""

from operator import add, sub

from msgspec import Struct
from msgspec.structs import replace

from searchrelay.markdown.escaping import escape_link_label, escape_link_target, escape_plain_text
from searchrelay.markdown.links import disable_markup
from searchrelay.markdown.truncation import SHORT_SNIPPET_CHARS, truncate_text
from searchrelay.render.budget import allocate_fair_shares
from searchrelay.types.results import SearchResult, Source

NO_RESULTS = "No results found."

_SHORT_TITLE_CHARS, _MIN_SNIPPET_CHARS, _MIN_ANSWER_CHARS = 120, 160, 800
_PROBE_CHARS = 40
_LINE_MARKUP_CHARS = len("- []() —  ()\n")
_QUOTE = "\n  > "
_SHORTENED = "Text was shortened to fit."
_NOTICE_CHARS = 80


class Listing(Struct, frozen=True):
    """Escaped and ready to print. `preamble` holds the vendor's answer and our notices."""

    preamble: str
    sources: tuple[Source, ...]
    omitted_count: int


def shorten_snippets(result: SearchResult) -> SearchResult:
    """Passages hold what the snippets have on the query, so beside them a snippet is a summary."""
    if not any(source.content for source in result.sources):
        return result
    sources = []
    for source in result.sources:
        max_chars = _MIN_SNIPPET_CHARS if source.content else SHORT_SNIPPET_CHARS
        is_repeated = source.snippet[:_PROBE_CHARS] in (source.content or "")
        snippet = "" if is_repeated else truncate_text(source.snippet, max_chars)
        sources.append(replace(source, snippet=snippet))
    return replace(result, sources=tuple(sources))


def fit_listing(result: SearchResult, budget: int) -> Listing:
    """Fit the preamble, and a `- [title](url) — snippet (date)` line for each source."""
    cache_notices = () if result.age is None else (f"Results cached {result.age:,} s ago.",)
    notices = " ".join(map(escape_plain_text, (*result.notices, *cache_notices)))
    answer = (
        f"Answer from {result.engine}: {escape_plain_text(result.answer)}" if result.answer else ""
    )
    sources = [_escape_source(source) for source in result.sources]
    size = (
        len(answer) + len(notices) + 2 + sum(_measure_link(s) + _measure_text(s) for s in sources)
    )
    if size <= budget:
        return Listing(_join_paragraphs(answer, notices), tuple(sources), 0)

    notices = truncate_text(notices, budget // 4)
    remaining_chars = budget - len(notices) - _NOTICE_CHARS
    linked, contents = [], []
    for source, original in zip(sources, result.sources, strict=True):
        short = replace(source, title=truncate_text(source.title, _SHORT_TITLE_CHARS) or "…")
        if _measure_link(short) <= remaining_chars:
            remaining_chars -= _measure_link(short)
            linked.append(short)
            contents.append(original.content or "")
    (answer_share, *snippet_shares), passage_shares = _allocate_chars(
        answer, linked, remaining_chars
    )
    fitted = tuple(
        replace(
            source,
            snippet=truncate_text(source.snippet, snippet_share),
            content=_fit_passages(content, passage_share),
        )
        for source, content, snippet_share, passage_share in zip(
            linked, contents, snippet_shares, passage_shares, strict=True
        )
    )
    omitted_count = len(sources) - len(fitted)
    notice = f"{_SHORTENED} {omitted_count} of {len(sources)} sources did not fit."
    notices = f"{notices} {notice if omitted_count else _SHORTENED}".lstrip()
    return Listing(
        _join_paragraphs(truncate_text(answer, answer_share), notices), fitted, omitted_count
    )


def render_source(source: Source) -> str:
    date = source.published_at and f"({source.published_at})"
    details = " ".join(filter(None, [source.snippet, date]))
    link = f"- [{source.title}]({source.url})"
    return (f"{link} — {details}" if details else link) + (source.content or "")


def _allocate_chars(
    answer: str, sources: list[Source], remaining_chars: int
) -> tuple[list[int], list[int]]:
    """Allocate characters to the answer and each snippet, and to each source's passages.

    Passages match the query, so the other texts shrink to their minimum sizes first.
    """
    sizes = [len(answer), *(len(source.snippet) for source in sources)]
    short = [
        _MIN_ANSWER_CHARS,
        *(0 if source.content else _MIN_SNIPPET_CHARS for source in sources),
    ]
    openings = allocate_fair_shares(list(map(min, sizes, short)), remaining_chars // 4)
    remaining_chars -= sum(openings)
    passages = allocate_fair_shares(
        [len(source.content or "") for source in sources], remaining_chars
    )
    more = allocate_fair_shares(list(map(sub, sizes, openings)), remaining_chars - sum(passages))
    return list(map(add, openings, more)), passages


def _escape_source(source: Source) -> Source:
    return Source(
        escape_link_target(source.url),
        escape_link_label(source.title or source.url.split("/")[2].partition("?")[0]),
        escape_plain_text(source.snippet),
        source.published_at,
        _quote_passages(source.content or ""),
    )


def _quote_passages(content: str) -> str | None:
    """Inside a block quote, a page's text cannot imitate another source or a notice."""
    lines = disable_markup(content).split("\n") if content else []
    return "".join(_QUOTE + line if line else _QUOTE.rstrip(" ") for line in lines) or None


def _fit_passages(content: str, max_chars: int) -> str | None:
    """Truncation precedes escaping, since it can expose the inside of a code span."""
    budget = max_chars
    while (quoted := _quote_passages(truncate_text(content, budget))) and len(quoted) > max_chars:
        budget = min(budget, len(content)) * max_chars // len(quoted)
    return quoted


def _measure_link(source: Source) -> int:
    return _LINE_MARKUP_CHARS + len(source.url) + len(source.title) + len(source.published_at or "")


def _measure_text(source: Source) -> int:
    return len(source.snippet) + len(source.content or "")


def _join_paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))
