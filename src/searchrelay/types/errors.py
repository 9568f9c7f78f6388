"""The one error type."""

from enum import Enum

lazy from searchrelay.types.attempts import Attempt, ErrorKind


class BlockReason(Enum):
    """Why a response is not the requested page. A value completes "The site sent ..."."""

    CHALLENGE = "a challenge or verification page"
    CONSENT = "a cookie consent page"
    HASH_ROUTE = "a page whose #/ route only a script would follow"
    EMPTY = "a page with no text"
    SCRIPT_SHELL = "an empty shell that scripts would fill"


class RelayError(Exception):
    """A failed call or attempt. `detail` names the cause, and `hint` the fix if there is one.

    `retry_after` is in seconds. `transient` marks an error that a new connection may not repeat:
    a connection error, a timeout, a broken body, a 502, 503 or 504. `block_reason` is set on an
    `unreadable` error for a block page.
    """

    def __init__(
        self,
        kind: ErrorKind,
        detail: str,
        *,
        hint: str | None = None,
        status: int | None = None,
        retry_after: float | None = None,
        transient: bool = False,
        block_reason: BlockReason | None = None,
        attempts: tuple[Attempt, ...] = (),
    ) -> None:
        super().__init__(kind, detail)
        self.kind = kind
        self.detail = detail
        self.hint = hint
        self.status = status
        self.retry_after = retry_after
        self.transient = transient
        self.block_reason = block_reason
        self.attempts = attempts

    @property
    def message(self) -> str:
        # A detail that quotes a vendor may end with no punctuation.
        separator = "\n" if "\n" in self.detail else ". " if self.detail[-1:].isalnum() else " "
        return f"{self.detail}{separator}{self.hint}" if self.hint else self.detail

    def __str__(self) -> str:
        return self.message
