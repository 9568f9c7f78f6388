"""The token that authenticates clients of `searchrelay serve`."""

import os
import re
import secrets

from searchrelay.settings import files
from searchrelay.settings.errors import make_config_error
from searchrelay.settings.paths import AppPaths
from searchrelay.types import limits

# URL-safe, because the token can be a path segment.
_TOKEN = re.compile(r"[A-Za-z0-9_~.-]{16,256}")
_FORMAT = "16 to 256 letters, digits and the characters - _ . ~"


def load_token(paths: AppPaths) -> str:
    """Return `SEARCHRELAY_TOKEN`, else the stored token, which is generated on first use."""
    if token := _get_variable_token():
        if not _TOKEN.fullmatch(token):
            raise make_config_error(
                f"SEARCHRELAY_TOKEN must consist of {_FORMAT}.", "Correct it, or unset it."
            )
        return token
    if stored_token := _read_token(paths):
        return stored_token
    with files.lock_directory(paths.token.parent):
        return _read_token(paths) or _generate_token(paths)


def rotate_token(paths: AppPaths) -> str:
    """Replace the stored token, and return the new one."""
    if _get_variable_token():
        raise make_config_error(
            "SEARCHRELAY_TOKEN is set, and overrides the stored token.",
            "Change that variable and restart the server, or unset it.",
        )
    with files.lock_directory(paths.token.parent):
        return _generate_token(paths)


def _get_variable_token() -> str:
    return os.environ.get("SEARCHRELAY_TOKEN", "").strip()


def _read_token(paths: AppPaths) -> str | None:
    content = files.read_bounded(paths.token, limits.KEY_LINE_BYTES, secret=True)
    if content is None:
        return None
    token = content.decode("utf-8-sig", "replace").strip()
    if not _TOKEN.fullmatch(token):
        raise make_config_error(
            f"The token in {paths.token} must consist of {_FORMAT}.",
            "Run `searchrelay token rotate`.",
        )
    return token


def _generate_token(paths: AppPaths) -> str:
    # The prefix keeps a leading hyphen from being parsed as a command-line option.
    token = f"sr-{secrets.token_urlsafe(32)}"
    files.delete_temp_files(paths.token)
    files.write_private(paths.token, f"{token}\n")
    return token
