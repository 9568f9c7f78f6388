"""Cached pages: where a copy may be stored, when it may be served, and which version it is."""

import re
import time
import zlib
from dataclasses import dataclass
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from searchrelay.common.url_secrets import contains_secret
from searchrelay.fetchers.base import HTTP_ENGINE
from searchrelay.relay.runtime import CallContext
from searchrelay.types.attempts import Attempt
from searchrelay.types.results import FetchResult, Page

_OFFSET_TTL = 86_400
_MAX_OFFSETS = 300
_MAX_AGE = re.compile(r'(?<![\w-])max-age\s*=\s*"?([0-9]{1,10})')


class FetchedPage(Struct, frozen=True, kw_only=True):
    """A whole page. For `max_age` seconds its copy serves a first read, and later only paging.

    `max_deadline` is set for an incomplete or degraded page, which a longer deadline may improve.
    """

    page: Page
    engine: str
    fetched_at: float
    max_age: float | None = None
    max_deadline: float | None = None
    cached: bool = False
    attempts: tuple[Attempt, ...] = ()

    @property
    def age(self) -> float:
        return time.time() - self.fetched_at

    @property
    def is_fresh(self) -> bool:
        return self.max_age is None or self.age < self.max_age

    def serves_deadline(self, deadline: float) -> bool:
        return self.max_deadline is None or deadline <= self.max_deadline


class _IssuedOffset(NamedTuple):
    version: int
    is_next_offset: bool


def parse_max_age(cache_control: str) -> int | None:
    """The seconds for which a Cache-Control header allows reuse; None if it sets no limit."""
    directives = cache_control.lower()
    if "no-store" in directives or re.search(r"no-cache(?!\s*=)", directives):
        return 0
    return min(map(int, _MAX_AGE.findall(directives)), default=None)


@dataclass(frozen=True, slots=True)
class PageCache:
    """The cache entries of one URL."""

    context: CallContext
    url: str
    full: bool

    def make_key(self, entry_name: str = "page") -> bytes:
        plan = self.context.plan
        settings, engines = plan.config.fetch, plan.get_fingerprint(plan.routes["fetch"])
        return self.context.runtime.cache.make_key(
            entry_name, self.url, self.full, settings.local, settings.allow_private, engines
        )

    def get_page(self) -> FetchedPage | None:
        cache, ttl = self.context.runtime.cache, self.context.plan.config.cache.ttl
        return (
            cache.get_entry(self.make_key(), FetchedPage, ttl=ttl, now=time.time()) if ttl else None
        )

    def put_page(self, fetched: FetchedPage, cache_control: str) -> None:
        cache, ttl = self.context.runtime.cache, self.context.plan.config.cache.ttl
        if not ttl or fetched.page.status >= 400:
            return
        is_sensitive = "no-store" in cache_control.lower() or any(
            map(contains_secret, {self.url, fetched.page.url})
        )
        copy = replace(fetched, cached=True, attempts=())
        copies = {self.make_key(): copy}
        if redirect_cache := self.get_redirect_cache(fetched):
            # Only for paging: a direct request lacks the cookies that the redirect set.
            copies[redirect_cache.make_key()] = replace(copy, max_age=0)
        for key, value in copies.items():
            if is_sensitive:
                cache.delete_entry(key)
            cache.put_entry(key, value, retention=ttl, now=time.time(), memory_only=is_sensitive)

    def get_redirect_cache(self, fetched: FetchedPage) -> PageCache | None:
        """The entries of the URL that a redirect led to, with which a caller may continue.

        None for other fetchers than HTTP, whose final URL a script or a vendor chooses.
        """
        is_redirected = fetched.engine == HTTP_ENGINE and fetched.page.url != self.url
        return PageCache(self.context, fetched.page.url, self.full) if is_redirected else None

    def is_offset_current(self, offset: int, page: Page) -> bool | None:
        """Whether `offset` was issued for this version of the page; None if it was never issued."""
        issued = self._get_issued_offsets().get(offset)
        return None if issued is None else issued.version == _compute_version(page)

    def record_offsets(self, result: FetchResult, page: Page) -> None:
        """Record the version to which the offsets in `result` belong, as only a checksum."""
        if result.next_offset is None and not result.sections:
            return
        version, recorded = _compute_version(page), self._get_issued_offsets()
        # A heading's offset does not replace a `next_offset`, which a reader may be about to use.
        issued = {
            section.offset: _IssuedOffset(version, is_next_offset=False)
            for section in result.sections
            if not (section.offset in recorded and recorded[section.offset].is_next_offset)
        }
        if result.next_offset is not None:
            issued[result.next_offset] = _IssuedOffset(version, is_next_offset=True)
        if not issued.items() <= recorded.items():
            older = [item for item in recorded.items() if item[0] not in issued]
            self.context.runtime.cache.put_entry(
                self.make_key("offsets"),
                dict([*older, *issued.items()][-_MAX_OFFSETS:]),
                retention=_OFFSET_TTL,
                now=time.time(),
                memory_only=not self.context.plan.config.cache.ttl,
            )

    def _get_issued_offsets(self) -> dict[int, _IssuedOffset]:
        cache, key = self.context.runtime.cache, self.make_key("offsets")
        issued = cache.get_entry(key, dict[int, _IssuedOffset], ttl=_OFFSET_TTL, now=time.time())
        return issued or {}


def _compute_version(page: Page) -> int:
    return zlib.crc32(page.content.encode(errors="replace"))
