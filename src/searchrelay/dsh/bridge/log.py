"""The child's log. It is written to stderr, which the bundle appends to dsh.log."""

import asyncio
import logging
import os
import warnings
from typing import Any
lazy import traceback

logger = logging.getLogger("searchrelay")


def configure_logging() -> None:
    """Log only searchrelay's records: those of libraries may contain a query, a URL or a key."""
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter(f"[{os.getpid()}] %(message)s"))
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    logging.getLogger().addHandler(logging.NullHandler())
    warnings.simplefilter("ignore")
    asyncio.get_running_loop().set_exception_handler(_log_loop_exception)


def log_exception(error: BaseException) -> None:
    """Log the type and stack of `error`, but not its message, which may contain secrets."""
    frames = traceback.walk_tb(error.__traceback__)
    locations = [f"{frame.f_globals.get('__name__')}:{line}" for frame, line in frames]
    logger.error("unexpected %s in %s", type(error).__name__, " > ".join(locations))


def _log_loop_exception(_: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    if error := context.get("exception"):
        log_exception(error)
