"""The command as a whole: start-up, usage errors, completion, the demo and the manual."""

import json
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import click
import pytest

from searchrelay.cli import output
from searchrelay.cli.root import run_root
from searchrelay.demo.steps import LABEL
from searchrelay.types.attempts import Attempt
from searchrelay.types.results import FetchResult, SearchResult, Source
from searchrelay.types.version import VERSION
from tests.cli.helpers import COMMAND, open_terminal, posix_only, run_cli
from tests.settings.helpers import KEY, write_file

SCRIPT = shutil.which("searchrelay", path=sysconfig.get_path("scripts"))
MANUAL = (Path(__file__).parents[2] / "docs/cli.md").read_text(encoding="utf-8")
TRACED = [sys.executable, "-X", "importtime", "-m", "searchrelay"]


def get_imported_packages(trace):
    return set(re.findall(r"^import time:.*\| +(\w+)", trace, re.MULTILINE))


def iter_commands(group=run_root, path=()):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        if isinstance(command, click.Group):
            yield from iter_commands(command, (*path, name))
        if not isinstance(command, click.Group) or command.invoke_without_command:
            yield " ".join((*path, name)), command


def test_installed_script_prints_its_version():
    assert run_cli("--version", command=[SCRIPT]).stdout == f"searchrelay {VERSION}\n"


@pytest.mark.parametrize("args", ["--help", "search --help", "keys add -h", "help dsh"])
def test_help_imports_no_large_package(args):
    result = run_cli(*args.split(), command=TRACED)
    assert result.stdout.startswith("Usage: searchrelay")
    assert get_imported_packages(result.stderr) & {"click", "asyncio", "aiohttp", "rich"} == {
        "click"
    }


def test_piped_search_imports_no_unused_package(vendors):
    trace = run_cli("search", "q", command=TRACED).stderr
    assert "aiohttp.tracing" not in trace
    loaded = get_imported_packages(trace)
    assert loaded & {"aiohttp", "rich", "tomlkit", "filelock", "mcp", "selectolax"} == {"aiohttp"}


@posix_only
def test_json_in_terminal_does_not_load_rich(vendors):
    with open_terminal("search", "--json", "q", command=TRACED) as terminal:
        assert terminal.wait_for_exit() == 0
    assert get_imported_packages(terminal.text) & {"aiohttp", "rich"} == {"aiohttp"}


@pytest.mark.parametrize(
    ("args", "expected"),
    [
        ("serch q", 'Did you mean "search"?'),
        ("search", "Missing argument"),
        ("search q --count many", "not a valid integer"),
        ("search q --count 0", "from 1 to 50"),
        ("search q --strategy best", "hedge"),
        ("search q --engine tavly", 'Did you mean "tavily"?'),
        ("keys remove 1 exa", "Usage: `searchrelay keys remove [OPTIONS] ENGINE N`."),
        ("config set search.count", "Missing argument 'VALUE'"),
        ("config list", "are: get, path, set, unset."),
        ("install", "`searchrelay mcp install` or `searchrelay dsh install`?"),
        ("潮汐", "run `searchrelay search WORDS`"),
        ("https://example.com/", "run `searchrelay fetch URL`"),
        (f"fetch {Path(__file__).name}", "not local files"),
    ],
)
def test_usage_error_has_status_2_and_follows_json(vendors, args, expected, monkeypatch):
    monkeypatch.chdir(Path(__file__).parent)
    plain = run_cli(*args.split(), status=2)
    error = run_cli(*args.split(), "--json", status=2).json["error"]
    assert (plain.stdout, plain.stderr) == ("", f"Error: {error['message']}\n")
    assert (error["kind"], error["attempts"]) == ("invalid", [])
    assert expected in error["message"]
    assert not vendors.calls


def test_no_arguments_give_help():
    assert "Commands:" in run_cli(status=2).stderr


@posix_only
@pytest.mark.parametrize(
    ("typed", "offered"),
    [("sea", "search"), ("keys add tav", "tavily"), ("config set search.co", "search.count")],
)
def test_completion_script_works_in_bash(typed, offered):
    script = f"""eval "$({shlex.quote(SCRIPT)} completion bash)"
        COMP_WORDS=(searchrelay {typed}); COMP_CWORD={len(typed.split())}
        _searchrelay_completion {shlex.quote(SCRIPT)}; echo "${{COMPREPLY[@]}}" """
    assert run_cli("-c", script, command=["bash"]).stdout.split() == [offered]


def test_mcp_answers_on_stdout(vendors):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}}
    hello["clientInfo"] = {"name": "test", "version": "1"}
    request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*COMMAND, "mcp"], **pipes) as server:
        print(json.dumps(request), file=server.stdin, flush=True)
        assert json.loads(server.stdout.readline())["result"]["serverInfo"]["name"] == "searchrelay"
        server.stdin.close()
        assert server.wait() == 0


def test_demo_rotates_and_falls_back_without_users_files_or_keys(home, tmp_path):
    broken = write_file(home / "config.toml", "[")
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    env = {"TAVILY_API_KEY": KEY, "TINYFISH_API_KEY": KEY, "TMPDIR": str(scratch)}
    demo = run_cli("demo", "--json", env=env).json
    attempts = [
        [
            (a["engine"].partition("-")[0], a["key_number"], a["outcome"])
            for a in step["result"]["attempts"]
        ]
        for step in demo["scenes"]
    ]
    assert {("tavily", 1, "quota"), ("tavily", 2, "ok")} <= set(attempts[1])
    assert attempts[3] == [("tavily", 2, "outage"), ("exa", 1, "ok")]
    assert ("tavily", 2, "cancelled") in attempts[4]
    assert demo["scenes"][5]["result"]["cached"]
    assert (list(home.iterdir()), list(scratch.iterdir())) == ([broken], [])


def test_demo_labels_its_vendors_as_mock_servers():
    out = run_cli("demo").stdout
    assert out.splitlines()[0] == LABEL
    assert "out of quota" in out


@pytest.mark.parametrize(("name", "command"), list(iter_commands()))
def test_manual_has_every_command_and_option(name, command):
    assert f"`{name}" in MANUAL
    options = {flag for option in command.params for flag in option.opts if flag.startswith("-")}
    assert ("--json" in options) == (name not in ("mcp", "serve", "completion"))
    if not name.startswith("dsh"):
        assert options <= set(re.findall(r"`(-[\w-]+)", MANUAL))


@pytest.mark.parametrize(
    ("row", "shape"),
    [
        ("`search`", SearchResult),
        ("a source", Source),
        ("`fetch`", FetchResult),
        ("an attempt", Attempt),
    ],
)
def test_manual_has_every_json_field(row, shape):
    line = MANUAL.partition(f"\n| {row} |")[2].partition("\n")[0]
    assert tuple(re.findall(r"`(\w+)`", re.sub(r"\(.*?\)", "", line))) == shape.__struct_fields__


def test_query_word_with_leading_dash_gets_hint(vendors):
    assert "put -- before the query" in run_cli("search", "gcc", "-O2", status=2).stderr
    assert run_cli("search", "--json", "--", "gcc", "-O2").json["query"] == "gcc -O2"


def test_site_operator_is_not_parsed_as_option(vendors):
    sources = run_cli("search", "tides", "-site:example.com", "--json").json["sources"]
    assert {source["url"].split("/")[2] for source in sources} == {"example.org", "example.net"}


def test_piped_json_on_windows_reads_same_in_any_code_page(monkeypatch, capsysbinary):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        output.print_json({"title": "月"})
    assert json.loads(capsysbinary.readouterr().out.decode("gbk")) == {"title": "月"}


@pytest.mark.parametrize("arguments", [["mcp"], ["serve", "--port", "0"]], ids=["mcp", "serve"])
def test_missing_package_is_named(arguments):
    code = "import sys; sys.modules['mcp'] = None; from searchrelay.cli import main; main()"
    done = run_cli(*arguments, command=[sys.executable, "-c", code], status=1)
    assert "requires the package mcp" in done.stderr
