"""The methods that dsh may call."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from searchrelay.dsh.bridge import tools
from searchrelay.dsh.bridge.fetch import run_fetch
from searchrelay.dsh.bridge.search import run_search
from searchrelay.relay import Relay
lazy from searchrelay.admin import Admin
lazy from searchrelay.dsh.bridge.card import CardSession, Migration


class Methods:
    """The card's modules load on first use, since most processes never serve the card."""

    def __init__(self, relay: Relay, create_migration: Callable[[], Migration]) -> None:
        self._relay = relay
        self._create_migration = create_migration

    async def __call__(self, method: str, params: Any) -> object:
        match method:
            case "search":
                return await run_search(self._relay, params["query"], params.get("maxResults"))
            case "fetch":
                return await run_fetch(self._relay, params["url"])
            case "ui":
                return await self._card.handle_message(params)
            case "tools":
                return tools.list_tools(self._relay)
            case _:
                return await tools.run_tool(self._relay, method, params)

    @cached_property
    def _card(self) -> CardSession:
        return CardSession(Admin(self._relay), self._create_migration())
