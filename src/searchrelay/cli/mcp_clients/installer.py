"""Adds the stdio server to a client's user-level configuration, and removes it."""

import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from searchrelay.cli.mcp_clients import jsonc
from searchrelay.cli.mcp_clients.clients import SERVER_NAME, ConfigFile, LaunchCommand, McpClient
from searchrelay.common.text import format_single_line
from searchrelay.settings import AppPaths, files
from searchrelay.settings.errors import make_config_error, mask_keys
from searchrelay.settings.paths import HOME_VARIABLE
from searchrelay.types import limits
from searchrelay.types.errors import RelayError

COMMAND_TIMEOUT = 120

_CMD_METACHARACTER = re.compile(r"[&|<>^%!]")


def install_server(client: McpClient) -> list[str]:
    """Add or update the entry, and return a description of each change."""
    launch, config_file = _build_launch_command(), client.config_file
    executable = shutil.which(client.executable)
    if client.read_servers and launch.matches_entry(_read_entry(client.read_servers)):
        return []
    if client.build_add_args and executable and _is_command_safe(config_file):
        if client.rejects_existing_name:
            with suppress(RelayError):
                _run_client(executable, client.remove_args)
        _run_client(executable, client.build_add_args(launch))
        return [f"Added {SERVER_NAME} to {client.name}."]
    if config_file is None or config_file.entry_fields is None:
        raise _make_missing_client_error(client)
    entry = {"args": launch.argv[1:], "command": launch.argv[0], **config_file.entry_fields}

    def add_entry(text: str) -> str:
        # Field by field, to preserve what the user added to an existing entry.
        entry_path = (config_file.section, SERVER_NAME)
        for name, value in launch.env.items():
            text = jsonc.set_value(text, (*entry_path, "env", name), value)
        for name, field_value in entry.items():
            text = jsonc.set_value(text, (*entry_path, name), field_value)
        return text

    path = config_file.list_paths()[0]
    return [f"Added {SERVER_NAME} to {path}."] if _edit_file(path, add_entry) else []


def uninstall_server(client: McpClient) -> list[str]:
    """Remove the entry, and return a description of each change."""
    if config_file := client.config_file:
        entry_path = (config_file.section, SERVER_NAME)
        return [
            f"Removed {SERVER_NAME} from {path}."
            for path in config_file.list_paths()
            if _edit_file(path, lambda text: jsonc.remove_value(text, entry_path))
        ]
    if client.read_servers and _read_entry(client.read_servers) is None:
        return []
    if not (executable := shutil.which(client.executable)):
        raise _make_missing_client_error(client)
    _run_client(executable, client.remove_args)
    return [f"Removed {SERVER_NAME} from {client.name}."]


def _read_entry(read_servers: Callable[[], Any]) -> object:
    """None if there is no entry. Empty for an unreadable file, which the client then reports."""
    try:
        return read_servers().get(SERVER_NAME)
    except FileNotFoundError:
        return None
    except OSError, ValueError, AttributeError:
        return {}


def _is_command_safe(config_file: ConfigFile | None) -> bool:
    """Whether the client's own command preserves the rest of its file."""
    if config_file is None or config_file.is_altered_by_command is None:
        return True
    return not config_file.is_altered_by_command(_read_text(config_file.list_paths()[0]))


def _build_launch_command() -> LaunchCommand:
    """The path is absolute, because a desktop application lacks the shell's PATH."""
    script = Path(sysconfig.get_path("scripts"), SERVER_NAME + sysconfig.get_config_var("EXE"))
    # -P keeps the client's working directory off sys.path.
    argv = [str(script)] if script.is_file() else [sys.executable, "-P", "-m", "searchrelay"]
    home = AppPaths.from_home().home_directory
    return LaunchCommand([*argv, "mcp"], {HOME_VARIABLE: str(home)} if home else {})


def _run_client(executable: str, args: Sequence[str]) -> None:
    # cmd.exe parses a batch file's arguments again, and no quoting is safe for all of them.
    if executable.lower().endswith((".bat", ".cmd")) and _CMD_METACHARACTER.search("".join(args)):
        raise make_config_error(
            f"The path of searchrelay or its home contains one of & | < > ^ % !, which "
            f"{executable} would interpret.",
            "Add the server in the client's own settings.",
        )
    command = f"`{Path(executable).stem} {' '.join(args[:2] if args[0] == 'mcp' else args[:1])}`"
    try:
        subprocess.run(
            [executable, *args],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=COMMAND_TIMEOUT,
            check=True,
        )
    except subprocess.TimeoutExpired:
        raise RelayError("timeout", f"{command} did not exit within {COMMAND_TIMEOUT} s.") from None
    except subprocess.CalledProcessError as error:
        # A client can quote its configuration, which may contain keys.
        reason = mask_keys(error.stderr or error.stdout)
        detail = f"{command} exited with status {error.returncode}: {reason}"
        raise RelayError("settings", detail) from None


def _read_text(path: Path) -> str:
    return (files.read_bounded(path, limits.CONFIG_BYTES) or b"").decode(errors="surrogateescape")


def _edit_file(path: Path, edit_text: Callable[[str], str]) -> bool:
    """Return whether `edit_text` changed the file. A missing file is empty."""
    original = _read_text(path)
    try:
        edited = edit_text(original)
    except (ValueError, RecursionError) as error:
        reason = format_single_line(str(error), limits.DIAGNOSTIC)
        raise make_config_error(
            f"Cannot edit {path}: {reason}.", "Make it valid JSON in UTF-8, and retry."
        ) from None
    if edited == original:
        return False
    files.rewrite_file(path, edited)
    return True


def _make_missing_client_error(client: McpClient) -> RelayError:
    return make_config_error(
        f"The command `{client.executable}` is not on PATH.",
        f"Install {client.name}, or add its directory to PATH.",
    )
