"""The demo's steps: the real relay handles vendor failures from a local mock server."""

import tempfile
import time
from collections.abc import AsyncIterator

from msgspec import Struct

from searchrelay.admin import Admin
from searchrelay.demo.mock_server import MockServer, exa, tavily
from searchrelay.engines import ENGINES
from searchrelay.relay import Relay
from searchrelay.types.results import SearchResult

LABEL = (
    "The relay is the real one. The vendors are mock servers on this machine, with fake keys and "
    "results. Nothing goes to the network, and your own settings and keys are not used."
)

# Named instances, which never receive the keys in the user's variables.
_KEYS = {"tavily": ("demo-key-one", "demo-key-two"), "exa": ("demo-key-three",)}
_IDS = {vendor: f"{vendor}-demo" for vendor in _KEYS}


class DemoStep(Struct, frozen=True):
    title: str
    result: SearchResult
    ms: int


async def run_demo() -> AsyncIterator[DemoStep]:
    with (
        MockServer({"tavily": tavily.VENDOR, "exa": exa.VENDOR}) as vendors,
        tempfile.TemporaryDirectory(prefix="searchrelay-demo-") as home,
    ):
        async with Relay(home) as relay:
            _configure_engines(Admin(relay), vendors)

            async def run_step(title: str, query: str) -> DemoStep:
                started = time.monotonic()
                result = await relay.search(query, count=3)
                return DemoStep(title, result, round((time.monotonic() - started) * 1000))

            yield await run_step("The first engine answers", "tide tables")

            vendors.set_behavior("tavily", "quota", key=_KEYS["tavily"][0])
            yield await run_step(
                "Its first key's quota is exhausted: the next key is used", "rust lifetimes"
            )
            yield await run_step(
                "The exhausted key is in cooldown, so it is skipped", "sourdough starter"
            )

            vendors.set_behavior("tavily", "outage")
            yield await run_step(
                "The engine has an outage: the next engine answers", "night trains"
            )

            vendors.set_behavior("tavily", "hang")
            yield await run_step(
                "It hangs instead: the request is hedged with the next engine", "solar eclipse"
            )
            yield await run_step("The same search again comes from the cache", "solar eclipse")


def _configure_engines(admin: Admin, vendors: MockServer) -> None:
    settings: dict[str, object] = {f"engines.{vendor}.enabled": False for vendor in ENGINES}
    for vendor, instance in _IDS.items():
        settings[f"engines.{instance}.type"] = vendor
        settings[f"engines.{instance}.base_url"] = vendors.get_base_url(vendor)
    admin.update_settings({**settings, "order": list(_IDS.values()), "routing.keyless": "never"})
    for vendor, keys in _KEYS.items():
        admin.add_keys(_IDS[vendor], "\n".join(keys))
