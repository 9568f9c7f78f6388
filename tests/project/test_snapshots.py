"""Serialized names and values of release 0.1.0 are stable; fields may be added and text reworded.

The files in `snapshots/` were written by that release. Never edit them.
"""

import json
import shutil
import sqlite3
import sys
import time
from contextlib import closing
from pathlib import Path

import msgspec
import pytest
from mcp import Client, StdioServerParameters

from searchrelay import Relay
from searchrelay.admin import Admin
from tests.cli.helpers import run_cli
from tests.support.homes import make_secret, write_home
from tests.support.site import MockSite
from tests.support.vendors import make_mock_server

SNAPSHOTS = Path(__file__).with_name("snapshots")
STORED_AT = 1_799_200_000.0
# Wording, and values that depend on the machine or the time: only their type is compared.
VARIABLE_FIELDS = {
    *("message", "detail", "remedy", "notice", "title", "description", "free_tier", "free_tier_zh"),
    *("ms", "usual_ms", "resets_at", "published_at", "url", "base_url", "snippet", "path"),
    *("config", "cache", "log", "location", "last_error"),
}
WORDING_LISTS = {"notices", "changes", "carried", "skipped", "problems", "plain_text_keys"}
# Vendors change their hosts and limits, so only the presence of these fields is compared.
VENDOR_FIELDS = {"hosts", "free_caps", "rates", "keyless_filters"}
COMMANDS = [
    ("search tides --count 2", 0),
    ("search tides --count 0", 2),
    ("fetch {page} --max-chars 40", 0),
    ("fetch http://user:password@127.0.0.1/", 1),
    ("keys add brave", 0),
    ("keys list", 0),
    ("keys test tavily", 1),
    ("keys remove brave 1", 0),
    ("engines", 0),
    ("status --refresh", 0),
    ("config set search.count 5", 0),
    ("config get", 0),
    ("config unset search.count", 0),
    ("config path --all", 0),
    ("cache clear", 0),
    ("doctor", 0),
    ("demo", 0),
    ("dsh import", 0),
    ("dsh install", 0),
    ("dsh uninstall --purge", 0),
]


def mask_variable_values(value, name=""):
    if isinstance(value, dict):
        return {key: mask_variable_values(item, key) for key, item in value.items()}
    if isinstance(value, list):
        return "<list>" if name in WORDING_LISTS else [mask_variable_values(v) for v in value]
    if name == "engine":
        return value.partition("-")[0]  # the demo's instance names are wording
    if isinstance(value, str) and (name in VARIABLE_FIELDS or Path(value).is_absolute()):
        return "<text>"
    return "<number>" if name in VARIABLE_FIELDS and type(value) in (int, float) else value


def drop_added_fields(actual, expected):
    if isinstance(actual, dict) and isinstance(expected, dict):
        if "findings" in expected:
            checks = {finding["check"] for finding in expected["findings"]}
            actual["findings"] = [each for each in actual["findings"] if each["check"] in checks]
        actual |= {name: expected[name] for name in VENDOR_FIELDS & actual.keys() & expected.keys()}
        return {k: drop_added_fields(v, expected[k]) for k, v in actual.items() if k in expected}
    if isinstance(actual, list) and isinstance(expected, list) and len(actual) == len(expected):
        return list(map(drop_added_fields, actual, expected))
    return actual


def assert_matches_snapshot(name, actual):
    expected = json.loads((SNAPSHOTS / name).read_bytes())
    assert drop_added_fields(actual, expected) == expected


def test_json_output_of_every_command(home, tmp_path):
    profile = tmp_path / "dsh-home/profiles/web"
    profile.mkdir(parents=True)
    (profile / "package.json").write_text('{"dsh": {"profile": {"bundles": []}}}')
    (profile / "cordis.patch.yml").write_text("- id: web-search-free\n  config: {exaApiKey: k-1}\n")
    outputs = {}
    with make_mock_server() as vendors, MockSite() as site:
        settings = "fetch.allow_private = ['127.0.0.1']\nrouting.strategy = 'fallback'"
        write_home(home, vendors, {"tavily": 2}, settings)
        vendors.set_behavior("tavily", "quota", key=make_secret("tavily", 1), operation="search")
        page = site.add_resource(
            "/page", "# Tides\n\nThe moon pulls.\n\n## Ebb\n\n" * 2, 200, "text/markdown"
        )
        for command, status in COMMANDS:
            arguments = command.format(page=page).split()
            output = run_cli(*arguments, "--json", stdin="made-up-brave-key\n", status=status).json
            outputs[command] = mask_variable_values(output)
    assert_matches_snapshot("commands.json", outputs)


async def test_mcp_tool_list():
    server = StdioServerParameters(command=sys.executable, args=["-m", "searchrelay", "mcp"])
    async with Client(server) as client:
        tools = (await client.list_tools()).tools
    schemas = {tool.name: tool.model_dump(by_alias=True, exclude_none=True) for tool in tools}
    assert_matches_snapshot("mcp-tools.json", mask_variable_values(schemas))


@pytest.fixture
def stored_home(home, monkeypatch):
    monkeypatch.setattr(time, "time", lambda: STORED_AT + 5)
    shutil.copytree(SNAPSHOTS / "home", home)
    for key_file in (home / "keys").iterdir():
        key_file.chmod(0o600)
    with closing(sqlite3.connect(home / "state.sqlite3")) as connection:
        connection.executescript((SNAPSHOTS / "ledger.sql").read_text())
    return home


async def test_stored_home_opens_with_keys_cooldowns_and_usage(stored_home):
    async with Relay() as relay:
        status = json.loads(msgspec.json.encode(await Admin(relay).get_status()))
    engines = {engine["id"]: engine for engine in status["engines"] if engine["in_use"]}
    states = [(key["state"], key["used"]) for key in engines["tavily"]["keys"]]
    assert states == [("spent", 3), ("rejected", 1), ("ready", 2)]
    assert engines["exa"]["state"] == "resting"
    assert_matches_snapshot("stored-status.json", mask_variable_values(engines))
