"""The names that users import, and the blocking calls."""

import inspect
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import searchrelay


def test_public_names_are_exported():
    assert sorted(searchrelay.__all__) == [
        *("Attempt", "FetchResult", "Page", "Relay", "RelayError", "SearchResult"),
        *("SiteMap", "Source"),
        *("__version__", "extract", "fetch", "fetch_many", "map_site", "search"),
    ]
    assert all(getattr(searchrelay, name) for name in searchrelay.__all__)


async def test_blocking_calls_work_inside_running_loop_and_from_threads(write_settings):
    write_settings({"exa": 1})
    assert len(searchrelay.search("q", count=2).sources) == 2
    with ThreadPoolExecutor(4) as pool:
        assert [result.query for result in pool.map(searchrelay.search, "abcd")] == list("abcd")
    with pytest.raises(searchrelay.RelayError) as caught:
        searchrelay.fetch("not a url")
    assert caught.value.kind == "invalid"


def test_script_exits_cleanly_and_search_imports_no_large_library(write_settings):
    write_settings({"exa": 1})
    script = "import searchrelay, sys; searchrelay.search('q'); print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-X", "dev", "-c", script], capture_output=True, text=True, check=True
    )
    heavy = {"selectolax", "w3lib", "pypdfium2", "rich", "mcp", "dns"}
    assert not heavy & set(done.stdout.split())
    # On a busy machine, asyncio's debug mode remarks on the step that imports aiohttp.
    assert [line for line in done.stderr.splitlines() if not line.startswith("Executing <")] == []


def test_http_library_import_is_excluded_from_engine_latency(write_settings):
    write_settings({"exa": 1})
    script = """
import sys, searchrelay, searchrelay.routing as routing
run = routing.RoutedCall.run_attempts
routing.RoutedCall.run_attempts = lambda call: print("aiohttp" in sys.modules) or run(call)
searchrelay.search("q")
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "True"


def test_blocking_function_has_signature_of_relay_method():
    parameters = inspect.signature(searchrelay.search).parameters
    assert list(parameters)[:2] == ["query", "count"]
    assert parameters["read"].default == 0


@pytest.mark.parametrize(
    ("detail", "expected"),
    [("Refused", "Refused. Retry."), ("Refused!", "Refused! Retry."), ("a\nb", "a\nb\nRetry.")],
)
def test_error_message_separates_detail_from_hint(detail, expected):
    assert searchrelay.RelayError("outage", detail, hint="Retry.").message == expected
