"""The resources that a relay keeps open between calls, and the context of one call."""

import asyncio
import contextlib
import os
import threading
import weakref
from collections.abc import AsyncGenerator

from searchrelay.common.fork import prevent_finalization, register_fork_hooks
from searchrelay.common.redaction import Redactor
from searchrelay.common.tasks import Coalescer
from searchrelay.engines import ENGINES
from searchrelay.relay.plan import Plan
from searchrelay.settings import AppPaths, ConfigLoader
from searchrelay.store import Cache, FileLedger
from searchrelay.types.config import Config, NetworkSettings
from searchrelay.types.errors import RelayError
lazy from searchrelay.fetchers.local import LocalFetchers
lazy from searchrelay.net import HttpClient

_runtimes: weakref.WeakSet[Runtime] = weakref.WeakSet()
_lock = threading.RLock()


class _LoopResources:
    """Whatever is bound to one event loop. It is closed with the relay or with the loop."""

    def __init__(self) -> None:
        self.clients: dict[NetworkSettings, HttpClient] = {}
        self.fetchers: LocalFetchers | None = None
        self.coalescer = Coalescer()
        self.exit_stack = contextlib.AsyncExitStack()
        # asyncio closes a started async generator when the loop shuts down, or when it is dropped.
        self.finalizer = _close_on_exit(self.exit_stack, os.getpid())
        with contextlib.suppress(StopIteration):
            self.finalizer.asend(None).send(None)


async def _close_on_exit(stack: contextlib.AsyncExitStack, process_id: int) -> AsyncGenerator[None]:
    try:
        yield
    finally:
        if os.getpid() == process_id:
            await stack.aclose()


class Runtime:
    """Resources are created on first use, so that a cached search never loads the HTTP client."""

    def __init__(self, paths: AppPaths) -> None:
        self.paths = paths
        self.loader = ConfigLoader(paths)
        self.ledger = FileLedger(paths.state)
        self.cache = Cache(paths.cache)
        self._context: CallContext | None = None
        self._resources: dict[asyncio.AbstractEventLoop | None, _LoopResources] = {}
        with _lock:
            _runtimes.add(self)

    @property
    def coalescer(self) -> Coalescer:
        return self._get_resources().coalescer

    @property
    def config(self) -> Config:
        return self.loader.get_current().config

    def get_context(self) -> CallContext:
        """The context for the current settings and keys."""
        loaded_config = self.loader.get_current()
        if self._context is None or self._context.plan.loaded_config is not loaded_config:
            self._context = CallContext(Plan(loaded_config), self)
            if not loaded_config.config.cache.ttl:
                # Also delete entries stored before the cache was disabled.
                with contextlib.suppress(RelayError):
                    self.cache.clear_entries()
        return self._context

    def get_client(self, settings: NetworkSettings) -> HttpClient:
        resources = self._get_resources()
        # A client for earlier settings stays open, since calls may still be using it.
        if settings not in resources.clients:
            hosts = frozenset(host for engine in ENGINES.values() for host in engine.metadata.hosts)
            resources.clients[settings] = HttpClient(settings, engine_hosts=hosts)
            resources.exit_stack.push_async_callback(resources.clients[settings].aclose)
        return resources.clients[settings]

    def get_fetchers(self) -> LocalFetchers:
        resources = self._get_resources()
        if resources.fetchers is None:
            resources.fetchers = LocalFetchers()
            resources.exit_stack.push_async_callback(resources.fetchers.aclose)
        return resources.fetchers

    async def aclose(self) -> None:
        """Resources of other event loops are dropped, which closes them in their own loop."""
        by_loop, self._resources, self._context = self._resources, {}, None
        async with contextlib.AsyncExitStack() as stack:
            stack.callback(self.ledger.close)
            stack.callback(self.cache.close)
            stack.push_async_callback(self.ledger.wait_until_flushed)
            for loop in (None, asyncio.get_running_loop()):
                if loop in by_loop:
                    stack.push_async_callback(by_loop[loop].finalizer.aclose)

    def abandon_inherited_state(self) -> None:
        """In a forked child: leave connections, workers and deferred writes to the parent."""
        if self._resources:
            prevent_finalization(self._resources)
        self._resources, self.ledger = {}, FileLedger(self.paths.state)

    def _get_resources(self) -> _LoopResources:
        try:
            loop = asyncio.get_running_loop()
        except RuntimeError:
            loop = None
        with _lock:
            if loop not in self._resources:
                for closed in [other for other in self._resources if other and other.is_closed()]:
                    del self._resources[closed]
                self._resources[loop] = _LoopResources()
            return self._resources[loop]


def _reset_runtimes() -> None:
    for runtime in _runtimes:
        runtime.abandon_inherited_state()


register_fork_hooks(_lock, in_child=_reset_runtimes)


class CallContext:
    """One version of the settings, with the resources that go with it."""

    def __init__(self, plan: Plan, runtime: Runtime) -> None:
        self.plan, self.runtime = plan, runtime
        self._redactor: Redactor | None = None
        self._by_key: dict[str, Redactor] = {}

    @property
    def client(self) -> HttpClient:
        return self.runtime.get_client(self.plan.config.network)

    @property
    def redactor(self) -> Redactor:
        if self._redactor is None:
            keys = [
                key.secret
                for instance in self.plan.loaded_config.instances
                for key in instance.keys
            ]
            self._redactor = Redactor([*keys, *self.client.secrets])
        return self._redactor

    def get_key_redactor(self, key: str) -> Redactor:
        """A response can echo only the key that was sent, so it is scanned for no other."""
        return self._by_key.get(key) or self._by_key.setdefault(key, Redactor([key]))

    def get_ledger_notices(self) -> tuple[str, ...]:
        ledger_error = self.runtime.ledger.error
        return (ledger_error.message,) if ledger_error else ()
