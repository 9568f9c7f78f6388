"""`searchrelay mcp install` and `uninstall`."""

import json
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from mcp import Client, StdioServerParameters

from searchrelay import RelayError
from searchrelay.cli.mcp_clients import jsonc
from searchrelay.cli.mcp_clients.clients import CLIENTS
from searchrelay.cli.mcp_clients.installer import install_server, uninstall_server
from tests.cli.helpers import posix_only, run_cli
from tests.settings.helpers import KEY, get_error_message, write_file

COMMENTED = """\ufeff// mine
{
  "SECTION": {
    // 工作
    "other": {"url": "https://a.example//b", "args": ["/*", ",]",],}, /* last */
  },
}
"""


@pytest.fixture(autouse=True)
def user_directory(tmp_path, monkeypatch):
    """An empty user profile, with no client on PATH."""
    for name in ("HOME", "USERPROFILE", "APPDATA", "XDG_CONFIG_HOME", "GEMINI_CLI_HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    return tmp_path


def get_config_path(client):
    return CLIENTS[client].config_file.list_paths()[0]


def write_mock_client(directory, executable, action=""):
    """Write a command that logs its arguments, and return a function that reads the log."""
    log = directory / "calls"
    script = f'#!/bin/sh\nprintf "%s\\t" "$@" >> "{log}"\necho >> "{log}"\n{action}\n'
    write_file(directory / "bin" / executable, script, 0o700)
    return lambda: [line.split("\t")[:-1] for line in log.read_text().splitlines()]


async def test_installed_entry_starts_server(home):
    assert run_cli("mcp", "install", "Cursor", "--json").json["changes"]
    entry = json.loads(get_config_path("cursor").read_text())["mcpServers"]["searchrelay"]
    assert Path(entry["command"]).is_absolute()
    assert entry["env"] == {"SEARCHRELAY_HOME": str(home)}
    async with Client(StdioServerParameters(**entry)) as client:
        assert (await client.list_tools()).tools


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("client", ["cursor", "vscode", "claude-desktop"])
def test_install_and_uninstall_restore_file(client, newline):
    section = CLIENTS[client].config_file.section
    original = COMMENTED.replace("SECTION", section).replace("\n", newline).encode()
    path = write_file(get_config_path(client), original, 0o640)
    mode = path.stat().st_mode
    assert install_server(CLIENTS[client])
    assert b'"searchrelay": {' in path.read_bytes()
    assert path.read_bytes().count(b"\n") == path.read_bytes().count(newline.encode())
    assert install_server(CLIENTS[client]) == []
    assert uninstall_server(CLIENTS[client])
    assert uninstall_server(CLIENTS[client]) == []
    assert (path.read_bytes(), path.stat().st_mode) == (original, mode)


def test_update_preserves_users_fields():
    entry = {"command": "old", "env": {"HTTPS_PROXY": "x"}}
    path = write_file(get_config_path("cursor"), json.dumps({"mcpServers": {"searchrelay": entry}}))
    install_server(CLIENTS["cursor"])
    updated = json.loads(path.read_text())["mcpServers"]["searchrelay"]
    assert (updated["args"][-1], updated["env"]["HTTPS_PROXY"]) == ("mcp", "x")
    assert updated["command"] != "old"


@pytest.mark.parametrize(
    "content", [f'{{"a": {KEY}}}', "[]", '{"mcpServers": []}', "{", "{}".encode("utf-16")]
)
def test_invalid_file_is_reported_and_unchanged(content):
    path = write_file(get_config_path("cursor"), content)
    original = path.read_bytes()
    assert str(path) in get_error_message(install_server, CLIENTS["cursor"])
    assert path.read_bytes() == original


@posix_only
def test_claude_code_gets_its_entry_replaced(user_directory, home):
    read_calls = write_mock_client(user_directory, "claude", 'test "$2" = add')
    install_server(CLIENTS["claude-code"])
    removal, (*options, command, argument) = read_calls()
    assert removal == ["mcp", "remove", "searchrelay", "--scope=user"]
    assert options[1:] == ["add", "searchrelay", removal[3], f"--env=SEARCHRELAY_HOME={home}", "--"]
    assert (Path(command).parent, argument) == (Path(sys.executable).parent, "mcp")


@posix_only
def test_claude_code_command_runs_only_if_entry_must_change(user_directory, home):
    client = CLIENTS["claude-code"]
    read_calls = write_mock_client(user_directory, "claude")
    assert uninstall_server(client) == []
    install_server(client)
    _, (*_, command, argument) = read_calls()
    env = {"SEARCHRELAY_HOME": str(home), "HTTPS_PROXY": "added by the user"}
    servers = {"searchrelay": {"command": command, "args": [argument], "env": env}}
    write_file(user_directory / ".claude.json", json.dumps({"mcpServers": servers}))
    assert install_server(client) == []
    assert uninstall_server(client) == ["Removed searchrelay from Claude Code."]
    assert [call[1] for call in read_calls()] == ["remove", "add", "remove"]


@posix_only
def test_vscode_prefers_its_command(user_directory):
    read_calls = write_mock_client(user_directory, "code")
    install_server(CLIENTS["vscode"])
    [[option, entry]] = read_calls()
    assert (option, json.loads(entry)["name"]) == ("--add-mcp", "searchrelay")
    assert not get_config_path("vscode").exists()


@posix_only
@pytest.mark.parametrize(
    ("client", "original"),
    [
        ("vscode", '{"servers": {"other": {}}} // mine'),
        ("gemini-cli", '{"mcpServers": {"other": {"env": {"TOKEN": "$GITHUB_TOKEN"}}}}'),
    ],
)
def test_command_that_would_alter_other_content_is_not_run(user_directory, client, original):
    write_mock_client(user_directory, CLIENTS[client].executable, "exit 1")
    path = write_file(get_config_path(client), original)
    install_server(CLIENTS[client])
    assert '"searchrelay"' in path.read_text()
    uninstall_server(CLIENTS[client])
    assert path.read_text().replace("\n", "").replace("  ", "") == original


@posix_only
def test_failed_or_missing_client_is_reported(user_directory):
    with pytest.raises(RelayError, match="`opencode` is not on PATH"):
        install_server(CLIENTS["opencode"])
    write_file(user_directory / ".codex/config.toml", "[invalid")
    write_mock_client(user_directory, "codex", f"echo bad line {KEY} >&2; exit 3")
    message = get_error_message(uninstall_server, CLIENTS["codex"])
    assert message == "`codex mcp remove` exited with status 3: bad line ***"


NAMES = st.sampled_from(["a", "b", "//", '"'])
OBJECTS = st.dictionaries(NAMES, st.dictionaries(NAMES, st.lists(NAMES, max_size=1)))


@given(OBJECTS, st.tuples(NAMES, NAMES), st.sampled_from(["", " // , }", " /* , */"]))
def test_edits_change_only_their_member(document, path, comment):
    def parse_edited(text):
        return json.loads(text.replace(comment, "") if comment else text)

    text = json.dumps(document, indent=1).replace("\n", f"{comment}\n")
    section = document.get(path[0], {})
    edited = jsonc.set_value(text, path, 1)
    assert parse_edited(edited) == document | {path[0]: section | {path[1]: 1}}
    remaining = {name: value for name, value in section.items() if name != path[1]}
    assert parse_edited(jsonc.remove_value(edited, path)) == document | {path[0]: remaining}
