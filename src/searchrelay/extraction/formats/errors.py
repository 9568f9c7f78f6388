"""Errors that several formats raise."""

from searchrelay.common.text import format_single_line
from searchrelay.types.errors import RelayError


def make_unsupported_error(media_type: str) -> RelayError:
    is_informative = media_type and not media_type.startswith("text/")
    label = f" ({format_single_line(media_type, 80)})" if is_informative else ""
    return RelayError(
        "unsupported",
        f"This is a binary file{label}, not a web page, PDF, office document or text file.",
        hint="Download it with another tool.",
    )


def make_damaged_error(file_label: str) -> RelayError:
    return RelayError(
        "unreadable",
        f"The {file_label} is damaged or incomplete.",
        hint="Use another copy of the file.",
    )


def make_encrypted_error(file_label: str) -> RelayError:
    return RelayError(
        "unreadable",
        f"The {file_label} is encrypted and requires a password.",
        hint="Use an unencrypted copy of the file.",
    )
