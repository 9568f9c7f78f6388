"""A request's parameters. Those that no handler consumes are reported in a notice."""

import logging
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import msgspec

from searchrelay.common.text import format_single_line
from searchrelay.types import limits
from searchrelay.types.errors import RelayError


class Parameters:
    """Null, blank and empty values count as absent, so that the user's settings apply."""

    def __init__(self, values: Mapping[str, object]) -> None:
        self._values = {name: value for name, value in values.items() if not _is_blank(value)}

    def pop_value(self, name: str, value_type: Any = str) -> Any:
        """Consume `name` and convert it to `value_type`. Return None if it is absent."""
        if name not in self._values:
            return None
        try:
            return msgspec.convert(self._values.pop(name), value_type, strict=False)
        except msgspec.ValidationError as error:
            reason = format_single_line(str(error), limits.DIAGNOSTIC)
            raise RelayError("invalid", f"{name} is not valid: {reason}.") from None

    def pop_required(self, name: str, value_type: Any = str) -> Any:
        if name not in self._values:
            raise RelayError("invalid", f"The parameter {name} is missing or empty.")
        return self.pop_value(name, value_type)

    def pop_choice[Value](self, name: str, choices: Mapping[str, Value]) -> Value | None:
        """Consume `name` only if its value is in `choices`; any other value stays unapplied."""
        key = str(self._values.get(name)).strip().lower()
        if name not in self._values or key not in choices:
            return None
        del self._values[name]
        return choices[key]

    def discard_names(self, *names: str) -> None:
        """Consume parameters that cannot affect the results."""
        for name in names:
            self._values.pop(name, None)

    def list_notices(self) -> list[str]:
        """Name the unconsumed parameters, except for options that are turned off."""
        names = [name for name, value in self._values.items() if value not in (False, "0")]
        listed = format_single_line(", ".join(names), limits.DIAGNOSTIC)
        if not names:
            return []
        notice = f"Unsupported parameters were not applied: {listed}."
        _log_once(notice)
        return [notice]


@lru_cache(maxsize=256)
def _log_once(notice: str) -> None:
    """A front end sends the same parameters with every request, and shows no notice."""
    logging.getLogger("searchrelay").warning("%s", notice)


def _is_blank(value: object) -> bool:
    return value is None or value == [] or (isinstance(value, str) and not value.strip())
