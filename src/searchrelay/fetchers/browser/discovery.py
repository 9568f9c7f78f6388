"""Find an installed Chrome, Edge or Chromium."""

import os
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path

from searchrelay.types.errors import RelayError

# Chromium is last: on Ubuntu it is a snap, which starts slowly.
_COMMANDS = (
    *("google-chrome-stable", "google-chrome", "chrome"),
    *("microsoft-edge-stable", "microsoft-edge", "msedge"),
    *("chromium", "chromium-browser"),
)
_LINUX_PATHS = (
    "/opt/google/chrome/chrome",
    "/opt/microsoft/msedge/msedge",
    "/usr/bin/chromium",
    "/usr/bin/chromium-browser",
    "/snap/bin/chromium",
)
_MACOS_APPLICATIONS = ("Google Chrome", "Microsoft Edge", "Chromium")
_WINDOWS_PATHS = (
    r"Google\Chrome\Application\chrome.exe",
    r"Microsoft\Edge\Application\msedge.exe",
    r"Chromium\Application\chrome.exe",
)
_WINDOWS_ROOT_VARIABLES = ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")


def find_browser(setting: str) -> str:
    """The executable that `setting`, the value of fetch.browser, selects.

    Raises `disabled` for "off", and `settings` if there is no such executable.
    """
    if setting == "off":
        raise RelayError(
            "disabled",
            'The browser is disabled: fetch.browser is "off".',
            hint="The user can enable it with `searchrelay config set fetch.browser auto`.",
        )
    if setting != "auto":
        path = Path(os.path.expanduser(setting))  # noqa: PTH111 (Path.expanduser can raise)
        if path.suffix == ".app":
            path = path / "Contents" / "MacOS" / path.stem
        if executable := shutil.which(path):
            return str(Path(executable).absolute())
        raise RelayError(
            "settings",
            f"fetch.browser ({setting}) is not an executable file.",
            hint='Set it to the path of Chrome, Edge or Chromium, or to "auto".',
        )
    for candidate in list_candidates(sys.platform, os.environ):
        # On Windows `which` also searches the current directory, and returns a relative path.
        if (executable := shutil.which(candidate)) and Path(executable).is_absolute():
            return executable
    raise RelayError(
        "settings",
        "No Chrome, Edge or Chromium was found to run the page's scripts.",
        hint="The user can install one, or set fetch.browser to its path.",
    )


def list_candidates(platform: str, environ: Mapping[str, str]) -> list[str]:
    """Command names and installation paths on `platform`, in order of preference."""
    if platform == "win32":
        roots = [environ[name] for name in _WINDOWS_ROOT_VARIABLES if name in environ]
        return [*(f"{root}\\{path}" for path in _WINDOWS_PATHS for root in roots), *_COMMANDS]
    if platform == "darwin":
        paths = [
            f"{root}/Applications/{name}.app/Contents/MacOS/{name}"
            for name in _MACOS_APPLICATIONS
            for root in ("", environ.get("HOME", ""))
        ]
        return [*paths, *_COMMANDS]
    return [*_COMMANDS, *_LINUX_PATHS]
