"""How each MCP client adds and removes a server: by its own command, or in its file."""

import json
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
lazy import tomllib

from searchrelay.cli.mcp_clients import jsonc
lazy from searchrelay.settings.paths import HOME_VARIABLE

SERVER_NAME = "searchrelay"


@dataclass(frozen=True, slots=True)
class LaunchCommand:
    """How a client starts the stdio server."""

    argv: Sequence[str]
    env: Mapping[str, str]

    def build_env_options(self) -> list[str]:
        return [f"--env={name}={value}" for name, value in self.env.items()]

    def matches_entry(self, entry: object) -> bool:
        """Whether a client's `entry` starts this command. It may have further variables."""
        match entry:
            case {"command": command, "args": [*args], **fields}:
                env = fields.get("env", {})
                if [command, *args] == list(self.argv) and isinstance(env, dict):
                    return env.get(HOME_VARIABLE) == self.env.get(HOME_VARIABLE)
        return False


@dataclass(frozen=True, slots=True, kw_only=True)
class ConfigFile:
    """A JSON file with servers under `section`. A new entry goes in the first of its paths."""

    list_paths: Callable[[], Sequence[Path]]
    section: str = "mcpServers"
    # None if only the client's command can add an entry.
    entry_fields: Mapping[str, str] | None = field(default_factory=dict)
    # Whether the client's command would alter other content of a file with this text.
    is_altered_by_command: Callable[[str], bool] | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class McpClient:
    """`executable` is preferred when it is on PATH and has the needed command."""

    name: str
    executable: str = ""
    build_add_args: Callable[[LaunchCommand], Sequence[str]] | None = None
    remove_args: Sequence[str] = ()
    rejects_existing_name: bool = False
    config_file: ConfigFile | None = None
    # The servers by name, for a client whose file only its own command may write.
    read_servers: Callable[[], Any] | None = None


def _get_app_data_directory() -> Path:
    """Electron's `appData` directory."""
    if sys.platform == "win32":
        return Path(os.environ["APPDATA"])
    if sys.platform == "darwin":
        return Path.home() / "Library" / "Application Support"
    return _get_xdg_config_directory()


def _get_xdg_config_directory() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")


def _list_claude_desktop_paths() -> list[Path]:
    # The MSIX package for Windows has a private copy of the roaming directory.
    packaged = Path.home().glob("AppData/Local/Packages/Claude_*/LocalCache/Roaming/Claude")
    directories = [*packaged, _get_app_data_directory() / "Claude"]
    return [directory / "claude_desktop_config.json" for directory in directories]


def _list_gemini_paths() -> list[Path]:
    return [Path(os.environ.get("GEMINI_CLI_HOME") or Path.home(), ".gemini", "settings.json")]


def _list_opencode_paths() -> list[Path]:
    names = ("opencode.jsonc", "opencode.json")
    return [_get_xdg_config_directory() / "opencode" / name for name in names]


def _read_claude_code_servers() -> Any:
    path = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home(), ".claude.json")
    return json.loads(path.read_bytes()).get("mcpServers", {})


def _read_codex_servers() -> Any:
    path = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex", "config.toml")
    return tomllib.loads(path.read_text("utf-8-sig")).get("mcp_servers", {})


def _build_add_args(launch: LaunchCommand, *options: str) -> list[str]:
    return ["mcp", "add", SERVER_NAME, *options, *launch.build_env_options(), "--", *launch.argv]


def _build_gemini_add_args(launch: LaunchCommand) -> list[str]:
    """Gemini CLI needs the executable as a positional argument, before `--`."""
    executable, *args = launch.argv
    options = ["--scope=user", *launch.build_env_options()]
    return ["mcp", "add", SERVER_NAME, executable, *options, "--", *args]


def _build_vscode_add_args(launch: LaunchCommand) -> list[str]:
    entry = {"name": SERVER_NAME, "type": "stdio", "env": launch.env}
    return ["--add-mcp", json.dumps(entry | {"command": launch.argv[0], "args": launch.argv[1:]})]


CLIENTS = {
    "claude-code": McpClient(
        name="Claude Code",
        executable="claude",
        build_add_args=lambda launch: _build_add_args(launch, "--scope=user"),
        remove_args=("mcp", "remove", SERVER_NAME, "--scope=user"),
        rejects_existing_name=True,
        read_servers=_read_claude_code_servers,
    ),
    "codex": McpClient(
        name="Codex",
        executable="codex",
        build_add_args=_build_add_args,
        remove_args=("mcp", "remove", SERVER_NAME),
        read_servers=_read_codex_servers,
    ),
    "gemini-cli": McpClient(
        name="Gemini CLI",
        executable="gemini",
        build_add_args=_build_gemini_add_args,
        # Its commands replace each $VARIABLE in other entries with the value, often a secret.
        config_file=ConfigFile(
            list_paths=_list_gemini_paths, is_altered_by_command=lambda text: "$" in text
        ),
    ),
    "opencode": McpClient(
        name="opencode",
        executable="opencode",
        build_add_args=_build_add_args,
        config_file=ConfigFile(list_paths=_list_opencode_paths, section="mcp", entry_fields=None),
    ),
    "vscode": McpClient(
        name="VS Code",
        executable="code",
        build_add_args=_build_vscode_add_args,
        config_file=ConfigFile(
            list_paths=lambda: [_get_app_data_directory() / "Code" / "User" / "mcp.json"],
            section="servers",
            entry_fields={"type": "stdio"},
            is_altered_by_command=jsonc.has_comments,
        ),
    ),
    "cursor": McpClient(
        name="Cursor",
        config_file=ConfigFile(list_paths=lambda: [Path.home() / ".cursor" / "mcp.json"]),
    ),
    "claude-desktop": McpClient(
        name="Claude Desktop", config_file=ConfigFile(list_paths=_list_claude_desktop_paths)
    ),
}
