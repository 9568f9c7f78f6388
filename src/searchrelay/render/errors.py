"""An error as text for a model."""

from searchrelay.markdown.escaping import escape_plain_text
from searchrelay.types.errors import RelayError


def render_error(error: RelayError) -> str:
    """A message can quote a vendor, a site or an argument, none of which may form Markdown."""
    return escape_plain_text(error.message)
