"""Several processes on one ledger."""

import json
import random
import subprocess
import sys
import time
from collections import Counter

from searchrelay.store import FileLedger
from tests.support.homes import make_secret

BURST = """
import asyncio, json, sys, searchrelay
from searchrelay.relay import get_runtime
async def list_attempts(relay, query):
    try:
        attempts = (await relay.search(query)).attempts
    except searchrelay.RelayError as error:
        attempts = error.attempts
    return [(a.key_number, a.outcome) for a in attempts]
async def main():
    async with searchrelay.Relay() as relay:
        get_runtime(relay).get_context().client
        print(flush=True)
        input()
        print(json.dumps(await asyncio.gather(*(list_attempts(relay, f"q{n}") for n in range(50)))))
asyncio.run(main())
"""


def run_burst_in_four_processes():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    children = [subprocess.Popen([sys.executable, "-c", BURST], **pipes) for _ in range(4)]
    for child in children:
        child.stdout.readline()
    for child in children:
        print(file=child.stdin, flush=True)
    return [attempts for child in children for attempts in json.loads(child.communicate()[0])]


def test_200_calls_rotate_exhausted_keys_without_skip_or_repeat(vendors, write_settings):
    write_settings({"exa": 5}, "cache.ttl = 0\nsearch.timeout = 50")
    remaining = Counter({make_secret("exa", number): 45 for number in range(1, 6)})

    def answer_within_quota(call):
        remaining[call.key] -= 1
        return "ok" if remaining[call.key] >= 0 else "quota"

    vendors.set_behavior("exa", answer_within_quota)
    searches = run_burst_in_four_processes()
    assert len(searches) == 200
    for attempts in searches:
        numbers = [number for number, _ in attempts]
        assert numbers == sorted(set(numbers))
        assert [outcome for _, outcome in attempts] == ["quota"] * (len(attempts) - 1) + ["ok"]
    # Had any call skipped a key with quota left, an earlier key would have answered fewer.
    assert Counter(attempts[-1][0] for attempts in searches) == {1: 45, 2: 45, 3: 45, 4: 45, 5: 20}


def test_cap_holds_exactly_across_processes(vendors, write_settings):
    write_settings({"exa": 2}, "cache.ttl = 0\nsearch.timeout = 50", exa="monthly_limit = 30")
    searches = run_burst_in_four_processes()
    assert Counter(call.key for call in vendors.calls) == {
        make_secret("exa", n): 30 for n in (1, 2)
    }
    assert Counter(attempts[-1][1] for attempts in searches) == {"ok": 60, "capped": 140}


WRITER = """
import itertools, sys, threading
from pathlib import Path
from searchrelay.settings.files import write_private
from searchrelay.store import FileLedger
home = Path(sys.argv[1])
keys, ledger = (home / "keys/exa").read_text(), FileLedger(home / "state.sqlite3")
def count(state):
    for key in range(200):
        calls = state.get_key_state(str(key)).usage.setdefault(1, {"search": 0})
        calls["search"] += 1
    return calls["search"]
def rewrite_keys():
    while True:
        write_private(home / "keys/exa", keys)
threading.Thread(target=rewrite_keys).start()
while True:
    print(ledger.update_state("exa", count), flush=True)
"""


def test_killing_writer_100_times_loses_no_key_and_leaves_ledger_whole(write_settings, home):
    write_settings({"exa": 20})
    keys, generator = (home / "keys/exa").read_text(), random.Random(1)
    for _ in range(100):
        with subprocess.Popen(
            [sys.executable, "-c", WRITER, home], stdout=subprocess.PIPE
        ) as child:
            first = child.stdout.readline()
            time.sleep(generator.uniform(0, 0.02))
            child.kill()
            committed = int((first + child.stdout.read()).split()[-1])
        ledger = FileLedger(home / "state.sqlite3")
        counts = ledger.update_state(
            "exa", lambda s: {k.usage[1]["search"] for k in s.keys.values()}
        )
        ledger.close()
        assert ledger.error is None
        assert len(counts) == 1
        assert counts.pop() >= committed
        assert (home / "keys/exa").read_text() == keys
