import json
import sqlite3
from contextlib import closing
from pathlib import Path

import msgspec
import pytest

from searchrelay.store import FileLedger
from searchrelay.types.ledger import LedgerLockedError
from tests.support.awaiting import wait_until


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "state.sqlite3"
    run_script(path, Path(__file__).with_name("ledger-format-1.sql").read_text())
    return path


@pytest.fixture
def ledger(path):
    with closing(FileLedger(path)) as opened:
        yield opened


def run_script(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)
        return connection.execute("SELECT state FROM engines").fetchone()


def test_format_1_opens_whole(path, ledger):
    stored = json.loads(run_script(path, "")[0])
    assert json.loads(ledger.update_state("tavily", msgspec.json.encode)) == stored
    assert ledger.error is None


@pytest.mark.parametrize(
    ("script", "expected_text"),
    [
        ("UPDATE engines SET state = '{\"keys\": 3'", "damaged"),
        ("PRAGMA user_version = 2", "newer"),
    ],
)
def test_external_file_change_is_detected_and_preserved(path, ledger, script, expected_text):
    ledger.update_state("tavily", lambda state: None)
    before = run_script(path, script)
    ledger.update_state("tavily", lambda state: setattr(state, "current", "d1"))
    assert expected_text in ledger.error.detail
    assert expected_text in ledger.check_file().detail
    assert run_script(path, "") == before


def test_change_that_raises_is_rolled_back(ledger):
    def raise_after_change(state):
        state.current = "d1"
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        ledger.update_state("tavily", raise_after_change)
    assert ledger.update_state("tavily", lambda state: state.current) == "d2"


def test_clearing_reaches_other_processes(path, ledger):
    ledger.update_state("tavily", lambda state: None)
    with closing(FileLedger(path)) as other:
        other.clear_state()
    assert ledger.update_state("tavily", lambda state: state.keys) == {}


def test_valid_row_does_not_hide_damaged_row(path, ledger):
    run_script(path, "UPDATE engines SET state = 'junk'")
    ledger.update_state("tavily", lambda state: None)
    ledger.update_state("exa", lambda state: None)
    assert "damaged" in ledger.error.detail
    run_script(path, "DELETE FROM engines")
    ledger.update_state("exa", lambda state: None)
    assert ledger.error is None


async def test_deferred_change_is_readable_and_written_after_release(path, ledger):
    ledger.update_state("tavily", lambda state: None)
    with closing(sqlite3.connect(path)) as other:
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(LedgerLockedError):
            ledger.update_state("tavily", lambda state: None)
        ledger.record_change("tavily", lambda state: setattr(state, "current", "deferred"))
        state = ledger.read_state("tavily")
        assert (state.current, bool(state.keys), ledger.error) == ("deferred", True, None)
    await wait_until(lambda: "deferred" in run_script(path, "")[0])
