import threading
import traceback

from searchrelay.net import DownloadTrace
from searchrelay.types.http import Request

KEY = "tvly-dev-Zq81LmXc04RtYb7NwKe2Hs9Uv"
LONG_TIMEOUT = 30  # seconds, for calls that are not meant to time out


class MockResolver:
    """Mock system DNS. A list in `table` is returned in order; `HANG` blocks until released."""

    HANG = object()

    def __init__(self):
        self.table, self.queries, self.release = {}, [], threading.Event()

    def __call__(self, host):
        self.queries.append(host)
        answer = self.table.get(host)
        if isinstance(answer, list):
            answer = answer.pop(0) if len(answer) > 1 else answer[0]
        if answer is self.HANG:
            self.release.wait()
        elif answer:
            return answer.split()
        raise OSError("no such name")


def is_test_address_public(address):
    return str(address) == "127.0.0.1"


def send_request(client, url, timeout=LONG_TIMEOUT, method="POST", **options):
    request = Request(
        method=method,
        url=url,
        headers={"Authorization": f"Bearer {KEY}"},
        body=b"{}" if method == "POST" else None,
    )
    return client.send_request(request, timeout=timeout, **options)


def download_page(client, url, allow_private=(), timeout=LONG_TIMEOUT, trace=None, **options):
    trace = trace or DownloadTrace()
    return client.download_page(
        url, allow_private=allow_private, timeout=timeout, trace=trace, **options
    )


def format_error_chain(error):
    """All that a crash report could show of an error, suppressed context included."""
    output = []
    while error:
        output += [repr(error), repr(vars(error)), *traceback.format_exception_only(error)]
        error = error.__cause__ or error.__context__
    return "\n".join(output)
