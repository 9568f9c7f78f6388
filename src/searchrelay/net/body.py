"""Read and decompress a response body, with a limit on its decoded size.

aiohttp can decompress too, but it loses the end of a body when a TLS peer closes before all of it
is decompressed, and it accepts a truncated gzip stream as complete.
"""

import asyncio
import zlib
from collections.abc import Iterator
from importlib.util import find_spec
lazy from compression import zstd

from aiohttp import ClientPayloadError, ClientResponse

from searchrelay.net.budget import Reservation
from searchrelay.types.errors import RelayError

# zstd is optional in a Python built from source.
_SUPPORTS_ZSTD = find_spec("_zstd") is not None
ACCEPT_ENCODING = "gzip, deflate, zstd" if _SUPPORTS_ZSTD else "gzip, deflate"

_GZIP_OR_ZLIB_WBITS = zlib.MAX_WBITS | 32
_GZIP_FIRST_BYTE = 0x1F
_ZSTD_FIRST_BYTES = {0x28, *range(0x50, 0x60)}  # a frame; a skippable frame
_STEP_BYTES = 256 * 1024


class _Decoder:
    """Decompresses concatenated gzip members or zstd frames, `_STEP_BYTES` at a time."""

    def __init__(self, encoding: str) -> None:
        self._encoding = encoding
        self._error_type = zstd.ZstdError if encoding == "zstd" else zlib.error
        self._stream: zlib._Decompress | zstd.ZstdDecompressor | None = None

    @property
    def is_truncated(self) -> bool:
        return self._stream is not None and not self._stream.eof

    def decode_chunk(self, data: bytes) -> Iterator[bytes]:
        while True:
            if self._stream is None or self._stream.eof:
                first_bytes = _ZSTD_FIRST_BYTES if self._encoding == "zstd" else {_GZIP_FIRST_BYTE}
                if not data or (self._stream and data[0] not in first_bytes):
                    return  # browsers ignore trailing padding too
                self._stream = self._create_stream(data[0])
            stream = self._stream
            try:
                part = stream.decompress(data, _STEP_BYTES)
            except self._error_type as error:
                raise ClientPayloadError("corrupt compressed body") from error
            yield part
            data = stream.unused_data if stream.eof else getattr(stream, "unconsumed_tail", b"")
            if not data and len(part) < _STEP_BYTES:
                return

    def _create_stream(self, first_byte: int) -> zlib._Decompress | zstd.ZstdDecompressor:
        if self._encoding == "zstd":
            return zstd.ZstdDecompressor()
        # Some servers send "deflate" without the zlib header that RFC 9110 requires.
        has_header = first_byte == _GZIP_FIRST_BYTE or first_byte & 0x0F == zlib.DEFLATED
        is_raw = self._encoding == "deflate" and not has_header
        return zlib.decompressobj(-zlib.MAX_WBITS if is_raw else _GZIP_OR_ZLIB_WBITS)


async def read_body(response: ClientResponse, limit: int, reservation: Reservation | None) -> bytes:
    """Raises `too_large` as soon as the body is known to exceed `limit` bytes."""
    encoding = response.headers.get("Content-Encoding", "").lower()
    if encoding == "br" or (encoding == "zstd" and not _SUPPORTS_ZSTD):
        raise ClientPayloadError("an encoding that was not requested")
    decoder = _Decoder(encoding) if encoding in ("gzip", "x-gzip", "deflate", "zstd") else None
    if (response.content_length or 0) > limit:
        raise _make_too_large_error(response, limit)

    parts: list[bytes] = []
    size = 0
    try:
        while data := await response.content.readany():
            for index, part in enumerate(decoder.decode_chunk(data) if decoder else [data]):
                if (size := size + len(part)) > limit:
                    raise _make_too_large_error(response, limit)
                parts.append(part)
                if reservation and not reservation.try_reserve(len(part)):
                    await _wait_for_memory(response, reservation, len(part))
                elif index:
                    await asyncio.sleep(0)  # a compression bomb must not block the event loop
        if decoder and decoder.is_truncated:
            raise ClientPayloadError("truncated compressed body")
        return b"".join(parts)
    except RuntimeError as error:  # aiohttp's "Connection closed"
        raise ClientPayloadError("truncated body") from error
    finally:
        # An error's traceback keeps this frame alive.
        parts.clear()
        decoder = None
        data = part = b""


async def _wait_for_memory(response: ClientResponse, reservation: Reservation, size: int) -> None:
    """Stops reading the socket meanwhile, or aiohttp would buffer the rest of the body."""
    transport = response.connection and response.connection.transport
    if transport:
        transport.pause_reading()
    try:
        await reservation.reserve_bytes(size)
    finally:
        if transport and not transport.is_closing():
            transport.resume_reading()


def _make_too_large_error(response: ClientResponse, limit: int) -> RelayError:
    detail = f"The response from {response.url.raw_host} exceeds the limit of {limit / 1e6:g} MB."
    return RelayError("too_large", detail, status=response.status)
