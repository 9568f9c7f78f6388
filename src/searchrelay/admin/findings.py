"""One line of the doctor's report."""

from msgspec import Struct, field


class Finding(Struct, frozen=True):
    """`check` names the component. A finding that is not `ok` has a `hint`."""

    check: str
    ok: bool
    detail: str
    hint: str | None = field(default=None, name="remedy")
