"""Configuration errors. Messages never echo text that may be a key."""

import re
from collections.abc import Iterable, Sequence
from typing import Literal

from msgspec import Struct

from searchrelay.common.text import format_single_line
from searchrelay.common.validation import suggest_name
from searchrelay.types import limits
from searchrelay.types.errors import RelayError

MASK = "***"

# A long word, or a shorter one with a digit or an inner capital.
_KEY_LIKE = re.compile(r"[\w-]{20,}|(?=[\w-]{1,19}[\dA-Z])[\w-]{12,}", re.ASCII)
_MAX_ISSUES_SHOWN = 3


class ConfigIssue(Struct, frozen=True):
    """`setting` is the invalid dotted name, or None for an error in a whole file or a variable.

    `code` and `params` let the card translate the message. They never contain the invalid value.
    """

    setting: str | None
    detail: str
    hint: str
    code: str = "other"
    params: dict[str, object] = {}

    def __str__(self) -> str:
        return f"{self.detail} {self.hint}".strip()


class ConfigError(RelayError):
    """An error for one or more `issues`. `source` is the file that defines the settings."""

    def __init__(
        self,
        issues: Sequence[ConfigIssue],
        source: str = "",
        kind: Literal["settings", "invalid"] = "settings",
    ) -> None:
        details = [
            f"{source}: {issue.detail}" if source and issue.setting else issue.detail
            for issue in issues[:_MAX_ISSUES_SHOWN]
        ]
        if len(issues) == 1:
            detail, hint = details[0], issues[0].hint
        else:
            lines = [
                f"{text} {issue.hint}".strip() for text, issue in zip(details, issues, strict=False)
            ]
            hidden_count = len(issues) - _MAX_ISSUES_SHOWN
            detail = "\n".join(lines)
            hint = f"`searchrelay doctor` lists {hidden_count} more." if hidden_count > 0 else ""
        super().__init__(kind, detail[: limits.MESSAGE - len(hint) - 1], hint=hint or None)
        self.issues = tuple(issues)


def make_config_error(detail: str, hint: str, code: str = "other", **params: object) -> ConfigError:
    return ConfigError([ConfigIssue(None, detail, hint, code, params)])


def mask_keys(text: str) -> str:
    """Mask key-like words in user input, since keys are often pasted into the wrong field."""
    return format_single_line(_KEY_LIKE.sub(MASK, text), limits.DIAGNOSTIC)


def describe_unknown_engine(name: str, valid: Iterable[str]) -> str:
    return f'There is no engine "{mask_keys(name)}".{suggest_name(name, list(valid))}'
