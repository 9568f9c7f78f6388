"""`searchrelay search`, as a real process against the mock server."""

import os
import signal
import subprocess
import time

import pytest

from searchrelay.types.http import Response
from searchrelay.types.results import Source
from tests.cli.helpers import COMMAND, open_terminal, posix_only, run_cli
from tests.settings.helpers import KEY, write_file
from tests.support.site import MockSite

MARKUP_SOURCE = Source(
    "https://example.com/a[1]",
    "[bold]标题[/red] :smile: \x1b]0;x\x07",
    "List[/]<int> 😀",
    "2026-05-04",
)


@pytest.fixture
def exa(vendors, home):
    write_file(home / "keys/exa", KEY)
    return vendors


def test_first_search_needs_no_key(vendors):
    assert "https://example." in run_cli("search", "two", "words").stdout
    assert (vendors.calls[0].subject, vendors.calls[0].key) == ("two words", None)


@pytest.mark.parametrize(
    "env",
    [{}, {"PYTHONIOENCODING": "gbk"}, {"LC_ALL": "C", "PYTHONUTF8": "0"}, {"FORCE_COLOR": "1"}],
)
def test_pipe_gets_plain_utf8(exa, env):
    exa.set_behavior("exa", [MARKUP_SOURCE])
    completed = run_cli("search", "q", env=env)
    assert completed.stdout == (
        "1.  [bold]标题[/red] :smile:  2026-05-04\n"
        "    https://example.com/a[1]\n"
        "    List[/]<int> 😀\n\n"
    )
    assert completed.stderr == ""


@posix_only
def test_terminal_gets_styles_and_progress_but_no_markup(exa):
    exa.set_behavior("exa", [MARKUP_SOURCE])
    with open_terminal("search", "q") as screen:
        assert screen.wait_for_exit() == 0
    for text in (
        "\x1b[1m[bold]标题[/red] :smile:",
        "List[/]<int>",
        "Searching",
        "1 source from exa",
    ):
        assert text in screen.text
    assert "\x1b]" not in screen.text


def test_fallback_is_reported_on_stderr_and_in_attempts(exa, home):
    write_file(home / "keys/tavily", "other-key")
    exa.set_behavior("exa", "quota")
    completed = run_cli("search", "--json", "--strategy", "fallback", "q")
    attempts = [(a["engine"], a["key_number"], a["outcome"]) for a in completed.json["attempts"]]
    assert attempts == [("exa", 1, "quota"), ("tavily", 1, "ok")]
    (line,) = completed.stderr.splitlines()
    assert "exa" in line
    assert "quota" in line
    assert KEY not in completed.output


def test_options_reach_vendor(exa, home):
    write_file(home / "keys/tavily", "other-key")
    options = "-e tavily -n 2 --freshness WEEK --site example.com --exclude-site spam.example"
    result = run_cli("search", *options.split(), "--json", "--", "-dash", "中文").json
    (call,) = exa.calls
    assert (call.engine, call.subject, result["query"]) == ("tavily", "-dash 中文", "-dash 中文")
    assert call.get_argument("time_range") == "week"
    assert call.get_argument("include_domains") == ["example.com"]
    assert 0 < len(result["sources"]) <= 2


def test_read_prints_passages_within_max_chars(exa, home):
    write_file(
        home / "config.toml", "fetch.allow_private = ['127.0.0.1']\n" + exa.build_config("exa")
    )
    with MockSite() as site:
        exa.set_behavior("exa", [Source(site.add_resource("/tides"), "Tides", "snip")])
        result = run_cli("search", "moon", "--read", "1", "--max-chars", "200", "--json").json
    assert "The moon pulls" in result["sources"][0]["content"]
    assert len(result["sources"][0]["content"]) <= 200


def test_omitted_options_come_from_settings(exa):
    run_cli("config", "set", "search.exclude_sites", "example.com")
    urls = [source["url"] for source in run_cli("search", "--json", "q").json["sources"]]
    assert urls
    assert not any("example.com" in url for url in urls)


def test_cache_serves_until_it_is_bypassed_or_cleared(exa):
    def is_cached(*options):
        return run_cli("search", "--json", *options, "q").json["cached"]

    assert [is_cached(), is_cached(), is_cached("--no-cache")] == [False, True, False]
    assert run_cli("cache", "clear", "--json").json == {"cleared": True}
    assert not is_cached()


def test_zero_results_is_not_error(exa):
    exa.set_behavior("exa", "empty")
    completed = run_cli("search", "q")
    assert completed.stdout == ""
    assert "No results" in completed.stderr


def test_failure_has_status_1_and_no_key(exa):
    exa.set_behavior("exa", Response(status=401, body=f'{{"error": "bad key {KEY}"}}'.encode()))
    plain, as_json = run_cli("search", "q", status=1), run_cli("search", "q", "--json", status=1)
    assert plain.stdout == ""
    assert "Error: " in plain.stderr
    assert as_json.json["error"]["kind"] == "auth"
    assert as_json.json["error"]["attempts"][0]["status"] == 401
    assert KEY not in plain.output + as_json.output


@posix_only
def test_ctrl_c_ends_quietly(exa):
    exa.set_behavior("exa", "hang")
    with subprocess.Popen(
        [*COMMAND, "search", "q"],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        # A test run started in the background would pass on an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:
        while not exa.calls and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        assert process.communicate()[0].strip() == b""
    assert process.returncode == 130


@pytest.mark.parametrize(
    "args", [["search", "q"], ["search", "--json", "q"], ["engines", "--json"]]
)
def test_closed_pipe_prints_no_error(exa, args):
    reader, writer = os.pipe()
    os.close(reader)
    completed = subprocess.run([*COMMAND, *args], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (completed.returncode, completed.stderr) == (0, b"")
