"""Tavily's search and extract API: https://docs.tavily.com/documentation/api-reference"""

import asyncio
import time
import uuid
from collections.abc import Mapping, Sequence
from datetime import UTC, date, datetime, timedelta
from http import HTTPStatus
from typing import Annotated, get_args

from msgspec import Meta
from starlette.requests import Request
from starlette.responses import Response

from searchrelay.common.countries import COUNTRY_NAMES
from searchrelay.common.text import format_single_line
from searchrelay.common.validation import make_value_error, validate_choice, validate_region
from searchrelay.relay import Relay
from searchrelay.server.date_range import DateRange
from searchrelay.server.messages import (
    HttpError,
    Route,
    append_notices,
    make_json_response,
    parse_json_object,
)
from searchrelay.server.parameters import Parameters
from searchrelay.types import limits
from searchrelay.types.errors import RelayError
from searchrelay.types.query import Freshness
from searchrelay.types.results import FetchResult, Source

MAX_URLS = 20
MAX_CONCURRENT_FETCHES = 64
# Below the 30 s after which the SDKs abandon an extract.
FETCH_TIMEOUT = 25.0

_CHUNK_CHARS, _DEFAULT_CHUNK_COUNT = 500, 3
_COUNTRY_CODES = {name: code for code, name in COUNTRY_NAMES.items()}
_TIME_RANGES: dict[str, Freshness] = {
    key: name for name in get_args(Freshness) for key in (name, name[0])
}
_READ_COUNTS = {"basic": 0, "fast": 0, "ultra-fast": 0, "advanced": 5}
_ANSWER_CHOICES = {"false": False, "true": True, "basic": True, "advanced": True}
_RAW_FORMATS = {"false": None, "true": "markdown", "markdown": "markdown", "text": "text"}
_Timeout = Annotated[float, Meta(gt=0, le=3600)]


class TavilyApi:
    def __init__(self, relay: Relay) -> None:
        self._relay = relay
        self._fetch_slots = asyncio.Semaphore(MAX_CONCURRENT_FETCHES)
        self.routes = {
            f"/tavily/{name}": Route(("POST",), handler, _format_error, accepts_body_token=True)
            for name, handler in (
                ("search", self._handle_search),
                ("extract", self._handle_extract),
            )
        }

    async def _handle_search(self, request: Request, body: bytes) -> Response:
        started_at, parameters = time.monotonic(), _parse_parameters(body)
        query = parameters.pop_required("query")
        today = datetime.now(UTC).date()
        date_range = _pop_date_range(parameters, today)
        freshness = _pop_time_range(parameters) or date_range.get_freshness(today)
        include_answer = parameters.pop_choice("include_answer", _ANSWER_CHOICES)
        raw_format = parameters.pop_choice("include_raw_content", _RAW_FORMATS)
        timeout = parameters.pop_value("fetch_timeout", _Timeout) or FETCH_TIMEOUT
        count_type = Annotated[int, Meta(ge=1, le=limits.SOURCES)]
        result = await self._relay.search(
            query,
            count=parameters.pop_value("max_results", count_type),
            region=_pop_region(parameters),
            language=parameters.pop_value("language"),
            freshness=freshness,
            sites=_pop_included_sites(parameters),
            exclude_sites=parameters.pop_value("exclude_domains", str | list[str]),
            read=parameters.pop_choice("search_depth", _READ_COUNTS) or 0,
        )
        sources, date_notices = date_range.filter_sources(result.sources)
        notices = [*parameters.list_notices(), *result.notices, *date_notices]
        if include_answer and not result.answer:
            notices.append("include_answer: the engine returned no answer.")
        results = [_format_source(source, rank) for rank, source in enumerate(sources, 1)]
        if results and (freshness or date_notices):
            search_notices = [*result.notices, *date_notices]
            results[0]["content"] = append_notices(results[0]["content"], search_notices)
        if raw_format:
            notices += await self._add_raw_content(results, timeout)
            if raw_format == "text":
                notices.append("include_raw_content: the content is Markdown, not plain text.")
        answer = result.answer if include_answer else None
        content = {"query": query, "answer": answer, "images": [], "results": results}
        return _make_response(content, notices, started_at)

    async def _handle_extract(self, request: Request, body: bytes) -> Response:
        started_at, parameters = time.monotonic(), _parse_parameters(body)
        urls = parameters.pop_required("urls", str | list[str])
        urls = [urls] if isinstance(urls, str) else urls
        if len(urls) > MAX_URLS:
            message = f"urls has {len(urls):,} items; the limit is {MAX_URLS}."
            raise HttpError(HTTPStatus.CONTENT_TOO_LARGE, message)
        focus, max_chars = parameters.pop_value("query"), None
        if focus:
            count_type = Annotated[int, Meta(ge=1, le=limits.PAGE_CHARS // _CHUNK_CHARS)]
            chunk_count = parameters.pop_value("chunks_per_source", count_type)
            max_chars = (chunk_count or _DEFAULT_CHUNK_COUNT) * _CHUNK_CHARS
        timeout = parameters.pop_value("timeout", _Timeout) or FETCH_TIMEOUT
        parameters.pop_choice("format", {"markdown": None})
        parameters.discard_names("extract_depth")

        results, failures, notices = [], [], parameters.list_notices()
        # Each result has the requested URL, not the redirect target: Open WebUI matches on it.
        for url, page in (await self._fetch_pages(urls, timeout, focus, max_chars)).items():
            if isinstance(page, RelayError):
                failures.append({"url": url, "error": page.message})
            else:
                content = _format_page(page)
                results.append(
                    {"url": url, "title": page.title, "raw_content": content, "images": []}
                )
                notices += _list_page_notices(url, page)
        return _make_response({"results": results, "failed_results": failures}, notices, started_at)

    async def _add_raw_content(self, results: list[dict[str, object]], timeout: float) -> list[str]:
        urls = [str(result["url"]) for result in results]
        pages, notices = await self._fetch_pages(urls[:MAX_URLS], timeout), []
        for result, (url, page) in zip(results, pages.items(), strict=False):
            notices += _list_page_notices(url, page)
            if isinstance(page, FetchResult):
                result["raw_content"] = _format_page(page)
        if len(urls) > MAX_URLS:
            notices.append(f"include_raw_content applies to the first {MAX_URLS} results only.")
        return notices

    async def _fetch_pages(
        self,
        urls: Sequence[str],
        timeout: float,
        focus: str | None = None,
        max_chars: int | None = None,
    ) -> dict[str, FetchResult | RelayError]:
        """Fetch each distinct URL concurrently. `timeout` includes the wait for a slot."""

        async def fetch_page(url: str) -> FetchResult | RelayError:
            try:
                async with asyncio.timeout(timeout), self._fetch_slots:
                    page = await self._relay.fetch(
                        url, focus=focus, max_chars=max_chars, deadline=timeout
                    )
            except TimeoutError:
                return RelayError("timeout", f"The page was not read within {timeout:.3g} s.")
            except RelayError as error:
                return error
            if page.status >= HTTPStatus.BAD_REQUEST:
                return RelayError("unreadable", f"The site responded with HTTP {page.status}.")
            return page

        async with asyncio.TaskGroup() as group:
            tasks = {url: group.create_task(fetch_page(url)) for url in dict.fromkeys(urls)}
        return {url: task.result() for url, task in tasks.items()}


def _parse_parameters(body: bytes) -> Parameters:
    parameters = Parameters(parse_json_object(body))
    parameters.discard_names("api_key")
    return parameters


def _pop_included_sites(parameters: Parameters) -> list[str] | None:
    """The mode "prefer" must not restrict the results, so its domains stay unapplied."""
    if parameters.pop_value("include_domains_mode") == "prefer":
        return None
    sites: list[str] | None = parameters.pop_value("include_domains", str | list[str])
    return sites


def _pop_region(parameters: Parameters) -> str | None:
    if not (country := parameters.pop_value("country")):
        return None
    try:
        return _COUNTRY_CODES.get(country.strip().lower()) or validate_region(country)
    except RelayError:
        hint = 'Use an English name such as "united states", or a two-letter code.'
        raise make_value_error("country", country, hint) from None


def _pop_time_range(parameters: Parameters) -> Freshness | None:
    value = parameters.pop_value("time_range")
    return _TIME_RANGES[validate_choice("time_range", value, _TIME_RANGES)] if value else None


def _pop_date_range(parameters: Parameters, today: date) -> DateRange:
    start = parameters.pop_value("start_date", date) or date.min
    end = parameters.pop_value("end_date", date) or date.max
    if start > end:
        raise RelayError("invalid", f"start_date {start} is after end_date {end}.")
    # Tavily ignores `days` for this topic, and older SDKs send both by default.
    is_general_topic = parameters.pop_choice("topic", {"general": True})
    days_type = Annotated[int, Meta(ge=1, le=36_500)]
    if not is_general_topic and (days := parameters.pop_value("days", days_type)):
        start = max(start, today - timedelta(days))
    return DateRange(start, end)


def _format_source(source: Source, rank: int) -> dict[str, object]:
    result: dict[str, object] = {
        "title": source.title or source.url,
        "url": source.url,
        "content": source.content or source.snippet,
        # Engines give only an order. Scores stay above 0.5, for clients that apply a threshold.
        "score": round(1 - (rank - 1) / (2 * limits.SOURCES), 2),
        "raw_content": None,
    }
    return result | {"published_date": source.published_at} if source.published_at else result


def _format_page(page: FetchResult) -> str:
    return append_notices(page.content, _collect_notices(page))


def _collect_notices(page: FetchResult) -> list[str]:
    if page.next_offset is None:
        return list(page.notices)
    return [*page.notices, f"Truncated at character {page.next_offset:,} of {page.total_chars:,}."]


def _list_page_notices(url: str, page: FetchResult | RelayError) -> list[str]:
    notices = [page.message] if isinstance(page, RelayError) else _collect_notices(page)
    return [f"{format_single_line(url, limits.DIAGNOSTIC)}: {notice}" for notice in notices]


def _make_response(
    content: Mapping[str, object], notices: Sequence[str], started_at: float
) -> Response:
    return make_json_response(
        {
            **content,
            "notices": notices,
            "response_time": round(time.monotonic() - started_at, 2),
            "request_id": uuid.uuid4(),
        }
    )


def _format_error(message: str) -> object:
    return {"detail": {"error": message}}
