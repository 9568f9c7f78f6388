"""One relay across forks, event loops and threads."""

import asyncio
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from searchrelay import Relay
from tests.support.site import MockSite

requires_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="this platform has no fork")

PRELUDE = """
import faulthandler, os, sys, threading, time, warnings, searchrelay
warnings.filterwarnings("ignore", "This process .* is multi-threaded")
def print_outcomes(result):
    print(*(attempt.outcome for attempt in result.attempts), flush=True)
"""


def run_script(script, *arguments):
    command = [sys.executable, "-c", PRELUDE + script, *arguments]
    done = subprocess.run(command, capture_output=True, text=True, timeout=100)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.splitlines()


@requires_fork
@pytest.mark.parametrize("child_calls", ["pass", "call_both()"])
def test_child_exit_does_not_break_parent_connections_or_workers(write_settings, child_calls):
    settings = "cache.ttl = 0\nfetch.allow_private = ['127.0.0.1']"
    write_settings({"exa": 1}, settings)
    script = f"""
def call_both():
    print_outcomes(searchrelay.search("q"))
    print_outcomes(searchrelay.fetch(sys.argv[1]))
call_both()
if not os.fork():
    {child_calls}
    sys.exit()
os.wait()
call_both()
"""
    with MockSite() as site:
        url = site.add_resource("/page", "<p>The moon pulls the sea.</p>" * 20, 200, "text/html")
        assert run_script(script, url) == ["ok"] * (4 if child_calls == "pass" else 6)


@requires_fork
def test_inherited_relay_works_in_multiprocessing_child(write_settings):
    write_settings({"exa": 1}, "cache.ttl = 0")
    script = """
import asyncio, multiprocessing
async def main():
    async with searchrelay.Relay() as relay:
        print_outcomes(await relay.search("q"))
        child = multiprocessing.get_context("fork").Process(
            target=lambda: print_outcomes(asyncio.run(relay.search("q")))
        )
        child.start()
        child.join()
        print_outcomes(await relay.search("q"))
asyncio.run(main())
"""
    assert run_script(script) == ["ok"] * 3


@requires_fork
def test_child_that_outlives_parent_shares_cap(vendors, write_settings):
    write_settings({"exa": 1}, "cache.ttl = 0", exa="daily_limit = 10")
    script = """
def search_repeatedly(count):
    for _ in range(count):
        try:
            searchrelay.search("q")
        except searchrelay.RelayError:
            pass
search_repeatedly(1)
if sys.argv[1:]:
    search_repeatedly(12)
    sys.exit()
parent_id = os.getpid()
reader, writer = os.pipe()
if os.fork():
    os.read(reader, 1)
    sys.exit()
search_repeatedly(1)
os.write(writer, b"x")
while os.getppid() == parent_id:
    time.sleep(0.01)
search_repeatedly(6)
os._exit(0)
"""
    run_script(script)
    assert len(vendors.calls) == 8
    run_script(script, "no fork")
    assert len(vendors.calls) == 10


@requires_fork
@pytest.mark.parametrize("module", ["searchrelay.store", "aiohttp.connector"])
@pytest.mark.parametrize("api", ["blocking", "async"])
def test_fork_during_import_in_another_thread_does_not_deadlock(write_settings, module, api):
    write_settings({"exa": 1}, "cache.ttl = 0")
    script = """
importing = threading.Event()
class SlowFinder:
    def find_spec(self, name, *_):
        if name == sys.argv[1] and not importing.is_set():
            importing.set()
            time.sleep(0.3)
sys.meta_path.insert(0, SlowFinder())
def run_search():
    if sys.argv[2] == "blocking":
        return searchrelay.search("q")
    import asyncio
    return asyncio.run(searchrelay.Relay().search("q"))
thread = threading.Thread(target=run_search)
thread.start()
assert importing.wait(30)
if not os.fork():
    faulthandler.dump_traceback_later(30, exit=True)
    print_outcomes(run_search())
    os._exit(0)
os.wait()
thread.join()
"""
    assert run_script(script, module, api) == ["ok"]


def test_relay_works_in_successive_event_loops_without_leaks(write_settings):
    write_settings({"exa": 1}, "cache.ttl = 0")
    script = """
import asyncio
warnings.simplefilter("always", ResourceWarning)
relay = searchrelay.Relay()
for _ in range(3):
    print_outcomes(asyncio.run(relay.search("q")))
asyncio.run(relay.aclose())
"""
    assert run_script(script) == ["ok"] * 3


def test_relay_works_in_concurrent_event_loops(vendors, write_settings):
    write_settings({"exa": 1}, exa="daily_limit = 20")
    relay = Relay()

    async def search_ten_times(name):
        searches = (relay.search(f"{name} {number}") for number in range(10))
        return await asyncio.gather(*searches, return_exceptions=True)

    with ThreadPoolExecutor(4) as pool:
        batches = list(pool.map(lambda name: asyncio.run(search_ten_times(name)), "abcd"))
    asyncio.run(relay.aclose())
    kinds = [
        getattr(result, "kind", type(result).__name__) for batch in batches for result in batch
    ]
    assert (sorted(kinds), len(vendors.calls)) == (["SearchResult"] * 20 + ["capped"] * 20, 20)
