"""The most recent error of each engine and key, which `status` shows."""

from searchrelay.routing.route import AttemptContext
from searchrelay.types.errors import RelayError
from searchrelay.types.ledger import EngineState, ErrorRecord


def format_cause(error: RelayError) -> str:
    """Kind and status, safe to store and log. The vendor's text may repeat the query."""
    return f"{error.kind} (HTTP {error.status})" if error.status else error.kind


def record_error(
    state: EngineState, error: RelayError, now: float, digest: str | None = None
) -> None:
    """`digest` identifies the key if the error concerns that key, not the whole engine."""
    for target in (state, state.get_key_state(digest)) if digest else (state,):
        target.error = format_cause(error)
        target.error_record = ErrorRecord(error.kind, now, error.status, digest)


def clear_errors(state: EngineState, attempt: AttemptContext, sent_at: float) -> None:
    """Clear what a successful attempt disproves: earlier errors of its key or the whole engine."""
    for target in (state, state.get_key_state(attempt.digest)):
        record = target.error_record
        if not record or (record.failed_at <= sent_at and record.digest in (None, attempt.digest)):
            target.error = target.error_record = None
