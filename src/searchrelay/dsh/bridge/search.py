"""Search in the format of dsh's web service, where a null field fails the call."""

from searchrelay import render
from searchrelay.dsh.bridge.limits import RESULT_BYTES, SEARCH_SECONDS
from searchrelay.relay import Relay, get_runtime
from searchrelay.types import limits

# dsh joins up to 10 queries in one result, and does not tell a provider how many there are.
_QUERY_BYTES = (RESULT_BYTES - render.HOST_FRAME_CHARS) // 10
_PASSAGE_BYTES = 3_000


async def run_search(relay: Relay, query: str, max_results: int | None) -> dict[str, object]:
    count = min(get_runtime(relay).config.search.count, max_results or limits.SOURCES)
    result = await relay.search(
        query, count=count, read=None, max_bytes=_PASSAGE_BYTES, deadline=SEARCH_SECONDS
    )
    rendered = render.render_host_search(
        result, _QUERY_BYTES - len(f"### {query}\n\n\n\n".encode())
    )
    sources = [
        _drop_empty_fields(
            url=each.url, title=each.title, snippet=each.snippet, publishedAt=each.published_at
        )
        for each in rendered.sources
    ]
    return {
        **_drop_empty_fields(content=rendered.content),
        "sources": sources,
        "truncated": rendered.truncated,
    }


def _drop_empty_fields(**fields: str | None) -> dict[str, str]:
    return {name: value for name, value in fields.items() if value}
