"""The settings card's actions."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import reduce
from operator import or_
from typing import Any, Protocol, override

import msgspec
from msgspec import Struct

from searchrelay.admin import Admin, ConfigError
from searchrelay.dsh.bridge.card_view import LIST_SETTINGS, build_view, list_editable_settings
from searchrelay.dsh.bridge.errors import CardError, convert_config_error
from searchrelay.types.errors import RelayError

type _Result = dict[str, Any] | None

_OUTDATED_CARD_HINT = (
    "The card is from another release. Reload the page; if this error remains, run "
    "`searchrelay dsh install` and restart dsh."
)


class Migration(Protocol):
    """Switching from another search plugin. It is injected, because it edits dsh's own files."""

    def list_pending_plugins(self, admin: Admin) -> tuple[str, ...]: ...
    def import_config(self, admin: Admin) -> Struct: ...
    def restore_routing(self) -> tuple[str, ...]: ...


@dataclass(frozen=True)
class CardSession:
    admin: Admin
    migration: Migration

    async def handle_message(self, message: object) -> dict[str, Any]:
        """Run one action. Returns its result and the new view, as plain data with no secret."""
        try:
            action: _Action = msgspec.convert(message, _ACTIONS)
        except msgspec.ValidationError:
            # The validation message may quote a pasted key.
            raise RelayError("invalid", "Unknown card message.", hint=_OUTDATED_CARD_HINT) from None
        try:
            result = await action.run_action(self) or {}
        except ConfigError as error:
            raise convert_config_error(error) from None
        response: dict[str, Any] = msgspec.to_builtins(
            {**result, "view": await build_view(self.admin)}
        )
        return response


class _Action(Struct, tag_field="action", forbid_unknown_fields=True):
    async def run_action(self, session: CardSession) -> _Result:
        return None


class _View(_Action, tag="view"):
    pass


class _Retry(_Action, tag="retry"):
    """Like `view`, but the bundle first repeats a failed build of the private environment."""


class _Set(_Action, tag="set"):
    name: str
    value: bool | int | str | list[str] | None

    @override
    async def run_action(self, session: CardSession) -> None:
        _check_editable(self.name, list_editable_settings(session.admin))
        session.admin.update_settings({self.name: self.value})


class _EditList(_Action, tag="edit_list"):
    """`base` is the list that the user edited into `value`."""

    name: str
    base: list[str]
    value: list[str]

    @override
    async def run_action(self, session: CardSession) -> None:
        _check_editable(self.name, LIST_SETTINGS)
        session.admin.edit_list(self.name, self.base, self.value)


class _MoveEngine(_Action, tag="move_engine"):
    engine: str
    before: str | None

    @override
    async def run_action(self, session: CardSession) -> None:
        session.admin.move_engine(self.engine, self.before)


class _AddKeys(_Action, tag="add_keys"):
    engine: str
    text: str

    @override
    async def run_action(self, session: CardSession) -> _Result:
        return {"added": session.admin.add_keys(self.engine, self.text)}


class _RemoveKey(_Action, tag="remove_key"):
    engine: str
    id: str

    @override
    async def run_action(self, session: CardSession) -> None:
        if not session.admin.remove_key_by_id(self.engine, self.id):
            raise _make_stale_key_error()


class _TestKey(_Action, tag="test_key"):
    """`id` is None for a route without a key."""

    engine: str
    id: str | None

    @override
    async def run_action(self, session: CardSession) -> _Result:
        number = None
        if self.id is not None:
            number = session.admin.find_key_number(self.engine, self.id)
            if number is None:
                raise _make_stale_key_error()
        return {"test": await session.admin.test_key(self.engine, number)}


class _Refresh(_Action, tag="refresh"):
    @override
    async def run_action(self, session: CardSession) -> _Result:
        return {"notices": (await session.admin.get_status(refresh=True)).notices}


class _Clear(_Action, tag="clear"):
    @override
    async def run_action(self, session: CardSession) -> _Result:
        return {"kept": session.admin.clear_everything().kept}


class _FindImports(_Action, tag="find_imports"):
    @override
    async def run_action(self, session: CardSession) -> _Result:
        return {"plugins": session.migration.list_pending_plugins(session.admin)}


class _Import(_Action, tag="import"):
    @override
    async def run_action(self, session: CardSession) -> _Result:
        return {"report": session.migration.import_config(session.admin)}


class _RestoreRouting(_Action, tag="restore_routing"):
    @override
    async def run_action(self, session: CardSession) -> _Result:
        return {"changes": session.migration.restore_routing()}


_ACTIONS = reduce(or_, _Action.__subclasses__())


def _check_editable(name: str, editable: Collection[str]) -> None:
    if name not in editable:
        raise RelayError(
            "invalid", "The card cannot change that setting.", hint="Use `searchrelay config set`."
        )


def _make_stale_key_error() -> CardError:
    error = RelayError("invalid", "The key list was out of date.", hint="Check it and retry.")
    return CardError(error, code="stale_key")
