"""The input of a conversion."""

import math
import re
from functools import cached_property

lazy from w3lib.encoding import html_to_unicode

_HEAD_BYTES = 4096
_META_TAG_START = re.compile(rb"<(?=meta)", re.IGNORECASE)


def parse_media_type(content_type: str | None) -> str:
    """Return the lowercase type and subtype of a Content-Type header."""
    return re.split("[;,]", content_type or "")[0].strip().lower()


class DocumentSource:
    """A response body with its conversion options. `deadline` is a `time.monotonic` value."""

    def __init__(
        self,
        body: bytes,
        url: str | None,
        content_type: str | None,
        *,
        full: bool = False,
        deadline: float = math.inf,
    ) -> None:
        self.body = body
        self.url = url or ""
        self.content_type = content_type
        self.media_type = parse_media_type(content_type)
        self.full = full
        self.deadline = deadline

    @cached_property
    def head(self) -> str:
        """The start of the body as text, for format detection."""
        return self._decode_bytes(self.body[:_HEAD_BYTES]).lstrip()

    def decode_html(self) -> str:
        return self._decode_bytes(self.body)

    def decode_text(self) -> str:
        """Decode a body that is not HTML, where a quoted `meta` tag declares no charset."""
        # DEL hides the tag from the decoder. It is never a trail byte, and output never has one.
        return self._decode_bytes(_META_TAG_START.sub(b"<\x7f", self.body)).replace("\x7f", "")

    def _decode_bytes(self, data: bytes) -> str:
        return html_to_unicode(self.content_type, data, url=self.url or None)[1]
