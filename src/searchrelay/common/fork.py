"""Makes `os.fork` safe while other threads use searchrelay.

`import searchrelay` loads this module, so it imports nothing slow.
"""

import os
import sys
import time
from _thread import RLock, get_ident
lazy import ctypes
lazy from collections.abc import Callable
lazy from importlib import import_module
lazy from types import FrameType, ModuleType

# A fork proceeds after this many seconds, since the importing thread may be waiting for it.
_IMPORT_WAIT_SECONDS = 20

type _Hook = Callable[[], None] | None
type _Participant = tuple[RLock, _Hook, _Hook, _Hook]

_import_lock = RLock()
_participants: list[_Participant] = []
_imported_modules: dict[str, ModuleType] = {}
_prepared_by_thread: dict[int, list[_Participant]] = {}


def register_fork_hooks(
    lock: RLock, *, before: _Hook = None, in_parent: _Hook = None, in_child: _Hook = None
) -> None:
    """Hold `lock` during every fork, and call the hooks while it is held. Later ones run first."""
    _participants.append((lock, before, in_parent, in_child))
    _move_hook_first()


def import_atomically(name: str) -> ModuleType:
    """Import a module such that no fork happens midway, which would leave its import lock held."""
    # The fork hook of `logging` takes a lock that later imports need, so it is imported separately.
    for module_name in ("logging", name):
        if module_name not in _imported_modules:
            with _import_lock:
                module = import_module(module_name)
                _move_hook_first()
                _imported_modules[module_name] = module
    return _imported_modules[name]


def prevent_finalization(inherited: object) -> None:
    """Keep an object of the parent's alive in a forked child, even through interpreter exit.

    The processes share sockets and the epoll instance, so a finalizer that closed a connection
    here would also unregister it from the parent's event loop.
    """
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(inherited))


def _move_hook_first() -> None:
    """Hooks run in reverse order of registration. Ours waits, so others must hold no lock yet."""
    if sys.platform != "win32":
        os.register_at_fork(before=_prepare_fork)


def _prepare_fork() -> None:
    if get_ident() in _prepared_by_thread:
        return
    prepared = _prepared_by_thread[get_ident()] = []
    if _import_lock.acquire(timeout=_IMPORT_WAIT_SECONDS):
        prepared.append((_import_lock, None, None, None))
    for participant in reversed(_participants):
        lock, before, _, _ = participant
        lock.acquire()
        prepared.append(participant)
        if before:
            before()
    # Last, so that other threads block on these locks before they reach another lazy import.
    deadline = time.monotonic() + _IMPORT_WAIT_SECONDS
    while _is_other_thread_importing() and time.monotonic() < deadline:
        time.sleep(0.005)


def _is_other_thread_importing() -> bool:
    frames = sys._current_frames()
    del frames[get_ident()]
    return any(map(_is_in_lazy_import, frames.values()))


def _is_in_lazy_import(frame: FrameType | None) -> bool:
    """Whether the stack that ends at `frame` is in an import that searchrelay started."""
    is_importing = False
    while frame:
        if is_importing and str(frame.f_globals.get("__name__")).startswith("searchrelay."):
            return True
        is_importing |= frame.f_code.co_filename == "<frozen importlib._bootstrap>"
        frame = frame.f_back
    return False


def _finish_fork(*, is_child: bool) -> None:
    for lock, _, in_parent, in_child in reversed(_prepared_by_thread.pop(get_ident(), [])):
        if hook := in_child if is_child else in_parent:
            hook()
        lock.release()
    if is_child:
        _prepared_by_thread.clear()


if sys.platform != "win32":
    os.register_at_fork(
        before=_prepare_fork,
        after_in_parent=lambda: _finish_fork(is_child=False),
        after_in_child=lambda: _finish_fork(is_child=True),
    )
