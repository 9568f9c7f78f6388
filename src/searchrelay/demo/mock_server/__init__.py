"""A loopback mock of vendor APIs, for the demo, the tests and the benchmarks."""

from searchrelay.demo.mock_server.request import MockRequest
from searchrelay.demo.mock_server.server import MockServer

__all__ = ["MockRequest", "MockServer"]
