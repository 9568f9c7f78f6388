"""Search results as the parts that dsh assembles: `content`, then a line for each source."""

from msgspec import Struct
from msgspec.structs import replace

from searchrelay.markdown.truncation import truncate_text
from searchrelay.render import listing
from searchrelay.render.budget import fit_to_bytes
from searchrelay.types import limits
from searchrelay.types.results import SearchResult, Source

# dsh's safety notice, list heading, truncation notice and request to cite, with a margin.
HOST_FRAME_CHARS = 300
_MIN_LINE_BYTES = 750
_MIN_CONTENT_BYTES = 1_000
_MIN_TITLE_BYTES = 200
_SHORTENED_NOTICE_BYTES = 80


class HostSearch(Struct, frozen=True):
    content: str | None
    sources: tuple[Source, ...]
    truncated: bool


def render_host_search(result: SearchResult, max_bytes: int) -> HostSearch:
    """`content` and any one source's line together fit `max_bytes`.

    dsh keeps every query's `content`, but caps the merged source list at about one line for each
    query that it allows. So passages go in `content`, and a line may use whatever that leaves.
    """
    result = listing.shorten_snippets(result)
    max_content_bytes = max(max_bytes - _MIN_LINE_BYTES, _MIN_CONTENT_BYTES)
    content = fit_to_bytes(lambda budget: _render_content(result, budget), max_content_bytes)
    links = SearchResult(
        query=result.query,
        engine=result.engine,
        sources=tuple(replace(source, content=None) for source in result.sources),
    )
    fitted = listing.fit_listing(
        links, limits.SEARCH_TEXT - HOST_FRAME_CHARS - len(result.query) - len(content) - 2
    )
    content = "\n\n".join(filter(None, [content, fitted.preamble]))
    line_bytes = max(max_bytes - len(content.encode()), _MIN_LINE_BYTES - _SHORTENED_NOTICE_BYTES)
    sources = tuple(_fit_line(source, line_bytes) for source in fitted.sources)
    truncated = bool(sources) and (result.truncated or bool(fitted.omitted_count))
    return HostSearch(content or None, sources, truncated)


def _render_content(result: SearchResult, budget: int) -> str:
    with_passages = tuple(
        replace(source, snippet="", published_at=None)
        for source in result.sources
        if source.content
    )
    fitted = listing.fit_listing(replace(result, sources=with_passages), budget)
    # With no `content`, dsh itself reports that there are no results.
    if fitted.preamble and not result.sources:
        return f"{listing.NO_RESULTS} {fitted.preamble}"
    passages = (listing.render_source(source).removeprefix("- ") for source in fitted.sources)
    return "\n\n".join(filter(None, [fitted.preamble, *passages]))


def _fit_line(source: Source, max_bytes: int) -> Source:
    remaining = max_bytes - len(listing.render_source(source).encode()) - len("\n")
    if remaining >= 0:
        return source
    remaining += len(source.title.encode()) + len(source.snippet.encode())
    title = _truncate_bytes(source.title, max(remaining // 3, _MIN_TITLE_BYTES)) or "…"
    snippet = _truncate_bytes(source.snippet, remaining - len(title.encode()))
    return replace(source, title=title, snippet=snippet)


def _truncate_bytes(text: str, max_bytes: int) -> str:
    return fit_to_bytes(lambda max_chars: truncate_text(text, max_chars), max(max_bytes, 0))
