"""A request as the mock server received it."""

from typing import Any

from msgspec import Struct


class MockRequest(Struct, kw_only=True):
    """`path` is the vendor's own, header names are lower case, and a repeated parameter is a list.

    `operation` is "search", "fetch", "balance" or "catalog", or None for an unknown path.
    `subject` is the query or the URL requested. `disconnected` is set when the client closes a
    hanging request. `time` is `time.monotonic()` on arrival.
    """

    engine: str
    method: str
    path: str
    headers: dict[str, str]
    params: dict[str, Any]
    json: Any
    time: float
    operation: str | None = None
    key: str | None = None
    subject: str = ""
    disconnected: bool = False

    def get_argument(self, dotted: str) -> Any:
        """A value from the JSON body or the query string, such as "urls.0"; None if absent."""
        value: Any = self.params if self.json is None else self.json
        try:
            for step in dotted.split("."):
                value = value[int(step) if step.isdigit() else step]
        except LookupError, TypeError:
            return None
        return value
