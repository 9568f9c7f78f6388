"""The synchronous API.

Calls run on one background event loop. So they share connections, and work where the caller's
thread already has a running loop, as in a notebook.
"""

import asyncio
import atexit
import inspect
import os
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, Concatenate

from searchrelay.common.fork import prevent_finalization, register_fork_hooks
from searchrelay.relay import Relay

_PAUSE_TIMEOUT = 5.0


class _BackgroundLoop:
    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        # Imported with this module, so that its fork hook locks it only after the loop is paused.
        self._loop.set_default_executor(ThreadPoolExecutor())
        self._resumed = threading.Event()
        self._relays: dict[str | None, Relay] = {}
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        atexit.register(self._close_relays)

    def run_call[T](self, call: Callable[[Relay], Coroutine[Any, Any, T]]) -> T:
        home = os.environ.get("SEARCHRELAY_HOME")
        relay = self._relays.get(home) or self._relays.setdefault(home, Relay())
        future = asyncio.run_coroutine_threadsafe(call(relay), self._loop)
        try:
            # Waiting in steps lets Ctrl-C through on Windows.
            while not wait([future], timeout=0.2).done:
                pass
            return future.result()
        finally:
            future.cancel()

    def pause_thread(self) -> None:
        """Hold the loop between two callbacks, where it is in no import and holds no lock."""
        if self._thread.is_alive() and threading.current_thread() is not self._thread:
            paused, self._resumed = threading.Event(), threading.Event()
            self._loop.call_soon_threadsafe(_wait_for_resume, paused, self._resumed)
            paused.wait(_PAUSE_TIMEOUT)

    def resume_thread(self) -> None:
        self._resumed.set()

    def abandon_after_fork(self) -> None:
        atexit.unregister(self._close_relays)
        prevent_finalization(self)

    def _close_relays(self) -> None:
        for relay in self._relays.values():
            asyncio.run_coroutine_threadsafe(relay.aclose(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()


def _wait_for_resume(paused: threading.Event, resumed: threading.Event) -> None:
    paused.set()
    resumed.wait()


_lock = threading.RLock()
_background: _BackgroundLoop | None = None


def _get_background_loop() -> _BackgroundLoop:
    global _background
    with _lock:
        if _background is None:
            _background = _BackgroundLoop()
        return _background


def _reset_background_loop() -> None:
    """A forked child has the parent's loop, but not its thread."""
    global _background
    if _background:
        _background.abandon_after_fork()
    _background = None


register_fork_hooks(
    _lock,
    before=lambda: _background.pause_thread() if _background else None,
    in_parent=lambda: _background.resume_thread() if _background else None,
    in_child=_reset_background_loop,
)


def _make_blocking[**P, T](
    method: Callable[Concatenate[Relay, P], Coroutine[Any, Any, T]],
) -> Callable[P, T]:
    def call_blocking(*args: P.args, **kwargs: P.kwargs) -> T:
        return _get_background_loop().run_call(lambda relay: method(relay, *args, **kwargs))

    signature = inspect.signature(method)
    _, *parameters = signature.parameters.values()
    call_blocking.__name__ = call_blocking.__qualname__ = method.__name__
    call_blocking.__doc__ = method.__doc__
    vars(call_blocking)["__signature__"] = signature.replace(parameters=parameters)
    return call_blocking


search = _make_blocking(Relay.search)
fetch = _make_blocking(Relay.fetch)
fetch_many = _make_blocking(Relay.fetch_many)
map_site = _make_blocking(Relay.map_site)
