"""The engine interface: a vendor's metadata, request builders and response parsers."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from operator import attrgetter
from typing import ClassVar

from msgspec import Struct
from msgspec.structs import replace

from searchrelay.engines.filters import FILTERS
from searchrelay.engines.payload import Json
from searchrelay.engines.responses import Classification, Hits, ParsedResponse, classify_status
from searchrelay.types.attempts import ErrorKind
from searchrelay.types.errors import RelayError
from searchrelay.types.http import Request, Response
from searchrelay.types.query import Filter, Query
from searchrelay.types.quota import Balance, Cap, Operation, Rate, Reset
from searchrelay.types.results import Page

__all__ = ["Engine", "EngineMetadata", "Hits"]

# Seconds. A keyless quota resets independently of the vendor's plans.
_KEYLESS_COOLDOWN = 3600
_get_filter_values = attrgetter(*FILTERS)


class EngineMetadata(Struct, frozen=True, kw_only=True):
    """What routing, the CLI, the card and the docs know about a vendor."""

    id: str
    name: str
    hosts: tuple[str, ...]  # of all its endpoints; empty where the user gives the address
    key_url: str | None
    key_variables: tuple[str, ...]
    free_tier: str
    free_tier_zh: str
    confidence: str  # how well the wire format is confirmed
    operations: tuple[Operation, ...]
    keyless: tuple[Operation, ...] = ()
    takes_key: bool = True
    paid: bool = False  # has no free tier
    may_bill: bool = False  # no free tier is confirmed, so any call may cost money
    dates: bool = True
    reset: Reset = "unknown"
    utc_offset: int = 0  # hours; where the vendor's day starts
    free_caps: tuple[Cap, ...] = ()  # only for a vendor that can bill past its free tier
    call_costs: Mapping[Operation, float] = {}  # the minimum, in the unit of its balance
    rates: Mapping[Operation, tuple[Rate, ...]] = {}
    keyless_rates: Mapping[Operation, tuple[Rate, ...]] = {}
    filters: tuple[Filter, ...] = ()
    keyless_filters: tuple[Filter, ...] | None = None  # where they differ from `filters`
    home_region: str = "intl"  # the vendor's default region
    query_limit: int | None = None  # as `Engine.measure_length` counts
    word_limit: int | None = None


class Engine(ABC):
    """One vendor, with no I/O and no retries.

    A `key` of None selects the keyless route, and `now` is a Unix time. Parsers raise a classified
    `RelayError`, which the caller must redact and truncate.
    """

    metadata: ClassVar[EngineMetadata]

    # Called by the relay.

    def prepare_search_request(self, query: Query, key: str | None, now: float) -> Request:
        return self.build_search_request(self._translate_filters(query, key is None), key, now)

    def read_search(self, http_response: Response, *, keyless: bool, now: float) -> Hits:
        response = self.parse_response(http_response, keyless=keyless, now=now)
        return Hits() if self.check_response(response) == "empty" else self.parse_hits(response)

    def build_fetch_request(
        self, url: str, key: str | None, *, live: bool, timeout: float
    ) -> Request:
        """Request a copy at most an hour old or, with `live`, an uncached one."""
        raise NotImplementedError

    def read_fetch(self, http_response: Response, *, keyless: bool, now: float) -> Page:
        response = self.parse_response(http_response, fetching=True, keyless=keyless, now=now)
        self.check_response(response)
        return self.parse_page(response)

    def get_ignored_filters(self, query: Query, *, keyless: bool) -> tuple[Filter, ...]:
        """The filters that the query sets and this route does not support."""
        if not any(_get_filter_values(query)):
            return ()
        sent = self._translate_filters(query, keyless)
        is_ignored = {
            "region": query.region != self.metadata.home_region and sent.region in (None, "intl"),
            "language": not sent.language,
            "freshness": sent.freshness != query.freshness,
            "sites": not sent.sites,
            "exclude_sites": not sent.exclude_sites,
        }
        return tuple(name for name in FILTERS if getattr(query, name) and is_ignored[name])

    def truncate_query(self, query: Query) -> Query:
        """The query itself if the vendor accepts its length, else a truncated copy."""
        if self.is_within_limits(query.text):
            return query
        text = " ".join(query.text.split()[: self.metadata.word_limit])
        return replace(query, text=self.truncate_text(text, self.metadata.query_limit or len(text)))

    def build_balance_request(self, key: str) -> Request | None:
        """The free request for a key's remaining quota, if the vendor has one."""
        return None

    def read_balance(self, http_response: Response) -> Balance:
        response = self.parse_response(http_response)
        self.check_response(response)
        return self.parse_balance(response)

    def read_advertised_rate(self, http_response: Response) -> Rate | None:
        """The key's short-term rate, where the response's headers state one."""
        return None

    # Implemented per vendor, as are `build_fetch_request` and `build_balance_request`.

    @abstractmethod
    def build_search_request(self, query: Query, key: str | None, now: float) -> Request:
        """The query holds only filters that the vendor takes, already in its own values."""

    @abstractmethod
    def parse_hits(self, response: ParsedResponse) -> Hits: ...

    def parse_page(self, response: ParsedResponse) -> Page:
        raise NotImplementedError

    def parse_balance(self, response: ParsedResponse) -> Balance:
        raise NotImplementedError

    def classify_response(self, response: ParsedResponse) -> Classification:
        """Classify a response whose HTTP status is misleading; None uses the status."""
        return None

    def build_error(self, response: ParsedResponse, kind: ErrorKind) -> RelayError:
        """Build the error for `kind`. Override to set `retry_after` or omit the vendor's text."""
        return response.make_error(kind, response.message)

    def map_region(self, code: str) -> str | None:
        """The vendor's value for a region, or None if it has none."""
        return None if code == "intl" else code

    def map_language(self, tag: str) -> str | None:
        return tag

    def drop_unsupported_filters(self, query: Query) -> Query:
        """The query without the filters that the vendor rejects in this combination."""
        return query

    def measure_length(self, text: str) -> int:
        """In UTF-16 units, which are never fewer than the characters that a server may count."""
        return len(text.encode("utf-16-le", "replace")) // 2

    # Shared by all vendors.

    def is_within_limits(self, text: str) -> bool:
        max_length, words = self.metadata.query_limit, self.metadata.word_limit
        return not (max_length and self.measure_length(text) > max_length) and not (
            words and len(text.split()) > words
        )

    def truncate_text(self, text: str, max_length: int) -> str:
        """The start of `text`, ending with a whole word unless that would lose half of it."""
        head = text[:max_length]
        while self.measure_length(head) > max_length:
            head = head[:-1]
        space = text.rfind(" ", len(head) // 2, len(head) + 1)
        return head[:space] if head != text and space > 0 else head

    def parse_response(
        self,
        http_response: Response,
        *,
        fetching: bool = False,
        keyless: bool = False,
        now: float = 0,
    ) -> ParsedResponse:
        return ParsedResponse(
            vendor=self.metadata.name,
            http_response=http_response,
            data=Json.parse(http_response.body),
            fetching=fetching,
            keyless=keyless and self.metadata.takes_key,
            now=now,
        )

    def check_response(self, response: ParsedResponse) -> Classification:
        """Raise if the response is an error. Return "empty" for zero results, else None."""
        if response.from_gateway and self.metadata.takes_key:
            raise response.make_error(
                "bad_response", description="is behind a gateway that rejected the request"
            )
        classification = self.classify_response(response) or classify_status(response.status)
        if classification is None or classification == "empty":
            return classification
        if response.keyless and classification == "auth":
            raise response.make_error(
                "outage", description="does not serve this IP address without a key"
            )
        if classification == "bad_response" and (
            300 <= response.status < 400 or response.status in (404, 405)
        ):
            raise response.make_error(
                classification, description="has no API at this URL", hint="Check its base_url."
            )
        error = self.build_error(response, classification)
        if response.keyless and classification == "quota" and self.metadata.reset != "daily":
            error.retry_after = error.retry_after or _KEYLESS_COOLDOWN
        raise error

    def _translate_filters(self, query: Query, keyless: bool) -> Query:
        supported = self.metadata.filters
        if keyless and self.metadata.keyless_filters is not None:
            supported = self.metadata.keyless_filters
        region = query.region if "region" in supported else None
        language = query.language if "language" in supported else None
        translated = replace(
            query,
            region=region and self.map_region(region),
            language=language and self.map_language(language),
            freshness=query.freshness if "freshness" in supported else None,
            sites=query.sites if "sites" in supported else (),
            exclude_sites=query.exclude_sites if "exclude_sites" in supported else (),
        )
        return self.drop_unsupported_filters(translated)
