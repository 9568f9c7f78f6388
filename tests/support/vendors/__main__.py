"""Print the mock server's URL, then serve until standard input closes."""

import sys

from tests.support.vendors import make_mock_server

with make_mock_server(record=False) as vendors:
    print(vendors.url, flush=True)
    sys.stdin.read()
