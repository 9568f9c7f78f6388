"""Converts a vendor's response to sources, a page or a classified error."""

import html
import re
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from typing import Literal

from msgspec import Struct

from searchrelay.common.dates import parse_iso_date
from searchrelay.engines.payload import Json
from searchrelay.types.attempts import ErrorKind
from searchrelay.types.errors import RelayError
from searchrelay.types.http import Response
from searchrelay.types.results import Page, Source

Classification = ErrorKind | Literal["empty"] | None

_KIND_BY_STATUS: dict[int, ErrorKind] = {
    400: "bad_request",
    401: "auth",
    402: "quota",
    403: "auth",
    407: "network",
    408: "outage",
    413: "bad_request",
    414: "bad_request",
    422: "bad_request",
    429: "rate_limit",
    431: "bad_request",
}
_DESCRIPTIONS: dict[ErrorKind, str] = {
    "auth": "rejected the key",
    "quota": "reports an exhausted quota",
    "rate_limit": "reports an exceeded rate limit",
    "bad_request": "rejected the request",
    "outage": "failed",
    "unreadable": "could not read the page",
    "bad_response": "sent a response that does not match its API",
    "network": "was not reached: the proxy requires authentication",
}
# Well above the maximum key length, so that the redactor sees a whole key before truncation.
_DIAGNOSTIC_CHARS = 10_000
_MAX_RETRY_AFTER = 366 * 86_400
_HIGHLIGHT_TAGS = ("strong", "em", "b", "mark")
_ENTITY = re.compile(r"&(?:[a-zA-Z]{2,8}|#\d{1,7}|#[xX][0-9a-fA-F]{1,6});")


def classify_status(status: float | None) -> ErrorKind | None:
    """The default error kind for an HTTP status; None for success."""
    if status is None or 200 <= status < 300:
        return None
    return _KIND_BY_STATUS.get(int(status), "outage" if 500 <= status < 600 else "bad_response")


class Hits(Struct, frozen=True, kw_only=True):
    """Search results before normalization. `dropped` counts rows without a URL."""

    sources: tuple[Source, ...] = ()
    answer: str | None = None
    dropped: int = 0


def collect_hits(sources: Iterable[Source], answer: str = "") -> Hits:
    """Build `Hits` from `sources`, dropping those without a URL."""
    all_sources = list(sources)
    selected = tuple([source for source in all_sources if source.url])
    return Hits(
        sources=selected, answer=answer.strip() or None, dropped=len(all_sources) - len(selected)
    )


class ParsedResponse(Struct, frozen=True, kw_only=True):
    """A response, its parsed body, and the type of its request. `now` is a Unix time."""

    vendor: str
    http_response: Response
    data: Json
    fetching: bool
    keyless: bool
    now: float

    @property
    def status(self) -> int:
        return self.http_response.status

    @property
    def message(self) -> str:
        """The vendor's error text, from the first of the common fields that has one."""
        error, detail = self.data["error"], self.data["detail"]
        candidates = (
            *(error["message"], error["detail"], detail["error"], detail, detail.first["msg"]),
            *(self.data["message"], self.data["msg"], error),
        )
        return next((candidate.text for candidate in candidates if candidate.text), "")

    @property
    def from_gateway(self) -> bool:
        """Whether a 401, 402 or 403 comes from a CDN or firewall, and is unrelated to the key."""
        if self.status not in (401, 402, 403) or self.data:
            return False
        body = self.http_response.body.strip()
        return bool(body) if self.status == 403 else b"<" in body[:4]

    def make_error(
        self,
        kind: ErrorKind,
        vendor_text: str = "",
        *,
        description: str = "",
        hint: str | None = None,
        retry_after: float | None = None,
    ) -> RelayError:
        """`description` follows the vendor's name in the message; `vendor_text` is then quoted.

        A keyless route is never quoted: its errors advertise, address the agent, or hold new keys.
        """
        message = f"{self.vendor} {description or _DESCRIPTIONS[kind]} (HTTP {self.status})"
        if vendor_text.strip() and not self.keyless:
            message += f": {vendor_text[:_DIAGNOSTIC_CHARS]}"
        else:
            message += "."
        if retry_after is None or not 0 <= retry_after <= _MAX_RETRY_AFTER:
            retry_after = self.http_response.retry_after
        transient = kind == "outage" and self.status in (502, 503, 504)
        return RelayError(
            kind,
            message,
            hint=hint,
            status=self.status,
            retry_after=retry_after,
            transient=transient,
        )

    def make_hits(
        self,
        rows: Json,
        read_row: Callable[[ParsedResponse, Json], Source | None],
        *,
        allow_missing: bool = False,
        answer: str = "",
    ) -> Hits:
        """Parse each row with `read_row`, usually a `FieldMap`; None skips a row that is no page.

        Set `allow_missing` if the other fields identify the response as the vendor's: a missing
        list then means zero results.
        """
        if not isinstance(rows.value, list) and (rows or not allow_missing or self.data["error"]):
            raise self.make_error("bad_response")
        return collect_hits(filter(None, [read_row(self, row) for row in rows.rows]), answer)

    def make_page(
        self,
        content: Json,
        *,
        url: str = "",
        title: str = "",
        published_at: str | None = None,
        incomplete: bool = False,
    ) -> Page:
        """The page whose Markdown is `content`; one with no text is `unreadable`."""
        if content and not isinstance(content.value, str):
            raise self.make_error("bad_response")
        if not (text := content.text).strip():
            raise self.make_error("unreadable", description="found no text on the page")
        return Page(
            content=text, url=url, title=title, published_at=published_at, incomplete=incomplete
        )

    def get_single_row(self, rows: Json, failures: Json, reason: Callable[[Json], Json]) -> Json:
        """The single result from a batch endpoint, which lists its failures separately."""
        if rows.first:
            return self.require_object(rows.first)
        if failures.first:
            raise self.make_error("unreadable", reason(failures.first).text)
        raise self.make_error("unreadable" if rows.value == [] else "bad_response")

    def require_object(self, part: Json, *names: str) -> Json:
        """`part`, if it is an object, and has one of these fields where any are named."""
        if not (part.has_any(*names) if names else isinstance(part.value, dict)):
            raise self.make_error("bad_response")
        return part

    def require_number(self, part: Json) -> float:
        if part.number is None:
            raise self.make_error("bad_response")
        return part.number

    def parse_date(self, *candidates: Json) -> str | None:
        """The first candidate that is a date, in ISO 8601."""
        for candidate in candidates:
            if match := parse_iso_date(candidate.text, self.now):
                return match
        return None

    def parse_timestamp(self, part: Json) -> float | None:
        """A date or time as a Unix time, taken as UTC where it has no zone."""
        if (match := self.parse_date(part)) is None:
            return None
        parsed = datetime.fromisoformat(match)
        return parsed.replace(tzinfo=parsed.tzinfo or UTC).timestamp()


class FieldMap(Struct, frozen=True, kw_only=True):
    """The fields in which a vendor's row holds each part of a source.

    Of several fields, the first with a value wins. A snippet may be a list of passages,
    and its name may be a dotted path.
    """

    url: str = "url"
    title: str = "title"
    snippet: tuple[str, ...] = ("snippet",)
    date: tuple[str, ...] = ()
    utc_offset: int | None = None  # of times that state no zone
    has_highlights: bool = False  # the vendor adds highlight tags and entities
    only_type: str | None = None  # rows of any other "type" are not web pages

    def __call__(self, response: ParsedResponse, row: Json) -> Source | None:
        if self.only_type and row["type"].text not in (self.only_type, ""):
            return None
        title, snippet, date = row.get_text(self.title), "", None
        for name in self.snippet:
            snippet = snippet or row.get_text(name, join_lists=True)
        if self.has_highlights:
            title, snippet = strip_highlights(title), strip_highlights(snippet)
        for name in self.date:
            date = date or parse_iso_date(row.get_text(name), response.now, self.utc_offset)
        return Source(row.get_text(self.url), title, snippet, date)


def strip_highlights(text: str) -> str:
    """The text without its highlight tags and entities. `List<String>` is kept."""
    for tag in _HIGHLIGHT_TAGS:
        # A tag that is never closed is the subject of the text, as in "The <em> element".
        if f"</{tag}>" in text:
            text = text.replace(f"<{tag}>", "").replace(f"</{tag}>", "")
    # Whole entities only: `html.unescape` alone would turn "?a=1&copy=2" into "?a=1©=2".
    return _ENTITY.sub(lambda match: html.unescape(match[0]), text)
