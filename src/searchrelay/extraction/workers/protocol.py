"""The messages between the pool and a worker: length-prefixed MessagePack frames.

A worker parses untrusted input, so its output is never unpickled.
"""

from typing import IO

from msgspec import Struct

from searchrelay.types.attempts import ErrorKind
from searchrelay.types.documents import Document

OUT_OF_MEMORY_STATUS = 86
IDLE_TIMEOUT = 60.0

_LENGTH_BYTES = 4
_CHUNK_BYTES = 65_536


class ConversionJob(Struct, frozen=True, kw_only=True):
    """The options for the body in the next frame.

    `timeout` is the remaining time in seconds. A long PDF returns the pages converted by then. The
    worker exits if it exceeds `timeout` or `max_memory_bytes`.
    """

    url: str
    content_type: str
    full: bool
    timeout: float
    max_memory_bytes: int


class ConversionFailure(Struct, frozen=True, tag=True):
    kind: ErrorKind
    detail: str
    hint: str | None = None


class WorkerResponse(Struct, frozen=True):
    """`needs_restart` asks the pool to replace the worker, which releases its memory."""

    result: Document | ConversionFailure
    needs_restart: bool = False


def write_frames(pipe: IO[bytes], *frames: bytes) -> None:
    """Write to an unbuffered pipe, which may accept only part of each write."""
    for frame in frames:
        remaining = memoryview(len(frame).to_bytes(_LENGTH_BYTES) + frame)
        while remaining:
            remaining = remaining[pipe.write(remaining) :]


def read_frame(pipe: IO[bytes]) -> bytes:
    return _read_exactly(pipe, int.from_bytes(_read_exactly(pipe, _LENGTH_BYTES)))


def _read_exactly(pipe: IO[bytes], byte_count: int) -> bytes:
    chunks = []
    while byte_count:
        if not (chunk := pipe.read(min(byte_count, _CHUNK_BYTES))):
            raise EOFError
        chunks.append(chunk)
        byte_count -= len(chunk)
    return b"".join(chunks)
