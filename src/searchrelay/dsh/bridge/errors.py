"""Errors as dsh receives them."""

import asyncio
from typing import Any

from msgspec import Struct

from searchrelay.dsh.bridge import log
from searchrelay.render.errors import render_error
from searchrelay.types.attempts import ErrorKind
from searchrelay.types.errors import RelayError
lazy from searchrelay.admin import ConfigError

# Newer hosts show the model only the code of a failed query, so each code names the cause.
# dsh's own codes are used where one fits.
ERROR_CODES: dict[ErrorKind, str] = {
    "quota": "WEB_PROVIDER_QUOTA_EXHAUSTED",
    "auth": "WEB_PROVIDER_API_KEY_REJECTED",
    "rate_limit": "WEB_PROVIDER_RATE_LIMITED_RETRY_LATER",
    "capped": "WEB_PROVIDER_USAGE_CAP_REACHED",
    "outage": "WEB_PROVIDER_OUTAGE_RETRY_LATER",
    "timeout": "WEB_SEARCH_TIMEOUT",
    "network": "WEB_NETWORK_UNREACHABLE",
    "bad_response": "WEB_PROVIDER_INVALID_RESPONSE",
    "bad_request": "WEB_PROVIDER_REJECTED_REQUEST",
    "invalid": "WEB_INVALID_QUERY",
    "unreadable": "WEB_PAGE_UNREADABLE",
    "blocked": "WEB_BLOCKED_URL",
    "too_large": "WEB_RESPONSE_TOO_LARGE",
    "unsupported": "WEB_UNSUPPORTED_CONTENT_TYPE",
    "disabled": "WEB_PROVIDER_CONFIGURED_UNAVAILABLE",
    "settings": "WEB_PROVIDER_SETTINGS_INVALID",
}
_FETCH_ERROR_CODES = ERROR_CODES | {
    "timeout": "WEB_FETCH_TIMEOUT",
    "too_large": "WEB_FETCH_TOO_LARGE",
    "invalid": "WEB_INVALID_URL",
}


class BridgeError(Struct, omit_defaults=True):
    """`data` is what the card needs to format the error in its own language."""

    kind: str
    message: str
    code: str
    data: dict[str, Any] | None = None


class CardError(RelayError):
    """An error of a card action. `data` has a `code`, and the parameters of that code's text."""

    def __init__(self, error: RelayError, /, **data: object) -> None:
        super().__init__(error.kind, error.detail, hint=error.hint)
        self.data = data


def convert_config_error(error: ConfigError) -> CardError:
    issue = error.issues[0]
    # Only this code needs the name, and implies a known one. Any other may be a misplaced key.
    setting = issue.setting.rpartition(".")[2] if issue.setting and issue.code == "format" else None
    return CardError(error, code=issue.code, setting=setting, **issue.params)


def build_error(method: str, error: BaseException) -> BridgeError:
    if isinstance(error, asyncio.CancelledError):
        return BridgeError("cancelled", "The call was cancelled.", "WEB_ABORTED")
    if not isinstance(error, RelayError):
        log.log_exception(error)
        message = f"searchrelay had an internal error ({type(error).__name__}); see dsh.log."
        return BridgeError("internal", message, "WEB_PROVIDER_INTERNAL_ERROR")
    log.logger.warning("%s failed: %s", method, error.kind)
    message = error.message if method == "ui" else render_error(error)
    return BridgeError(
        error.kind,
        message.encode(errors="replace").decode(),  # a path may contain undecodable bytes
        (_FETCH_ERROR_CODES if method == "fetch" else ERROR_CODES)[error.kind],
        error.data if isinstance(error, CardError) else None,
    )
