"""Run the browser, and remove its processes and profile when the parent stops it or dies.

This is a script that uses only the standard library: `supervisor.py EXECUTABLE ARGUMENT...`.
Its stdin and stdout become the browser's DevTools pipes. Its stderr is the read end of a pipe from
the parent: a byte or EOF there is the request to stop, so it also works after a SIGKILL.
"""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import IO

if sys.platform == "win32":
    import msvcrt

EXIT_EVENT = "Supervisor.browserExited"

_POLL_INTERVAL = 0.25
_REMOVAL_ATTEMPTS = 25


def run_supervisor(command: list[str]) -> None:
    parent_id, stop_requested = os.getppid(), threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stop_requested.set())
    threading.Thread(target=_wait_for_stop_request, args=(stop_requested,), daemon=True).start()
    directory = Path(tempfile.mkdtemp(prefix="searchrelay-browser-"))
    try:
        with (directory / "stderr.log").open("w+b") as log:
            browser = _start_browser(command, directory, log)
            # A forked child of the parent keeps the pipe open, so the parent id is checked too.
            while browser.poll() is None and os.getppid() == parent_id:
                if stop_requested.wait(_POLL_INTERVAL):
                    break
            if browser.returncode is not None:
                log.seek(0)
                _report_exit(browser.returncode, log.read(20_000).decode(errors="replace"))
            _kill_browser(browser)
    except OSError as error:
        _report_exit(None, error.strerror or "")
    finally:
        _remove_profile(directory)


def _wait_for_stop_request(stop_requested: threading.Event) -> None:
    with suppress(OSError):
        os.read(2, 1)
    stop_requested.set()


def _start_browser(command: list[str], directory: Path, log: IO[bytes]) -> subprocess.Popen[bytes]:
    command = [*command, f"--user-data-dir={directory / 'profile'}", "--remote-debugging-pipe"]
    # The crash reporter and the font cache ignore --user-data-dir.
    environ = {**os.environ, "XDG_CONFIG_HOME": str(directory), "XDG_CACHE_HOME": str(directory)}
    null = subprocess.DEVNULL
    if sys.platform == "win32":
        handles = [msvcrt.get_osfhandle(os.dup(descriptor)) for descriptor in (0, 1)]
        for handle in handles:
            os.set_handle_inheritable(handle, True)
        command.append(f"--remote-debugging-io-pipes={handles[0]},{handles[1]}")
        startup_info = subprocess.STARTUPINFO(lpAttributeList={"handle_list": handles})
        return subprocess.Popen(
            command, stdin=null, stdout=null, stderr=log, env=environ, startupinfo=startup_info
        )
    # Chrome's socket path is limited to 107 bytes, which a long TMPDIR would exceed.
    environ.pop("TMPDIR", None)
    return subprocess.Popen(
        command, stdin=null, stdout=null, stderr=log, env=environ, pass_fds=(3, 4), process_group=0
    )


def _report_exit(status: int | None, log_text: str) -> None:
    event = {"method": EXIT_EVENT, "params": {"status": status, "log": log_text}}
    with suppress(OSError):
        os.write(1, f"\0{json.dumps(event)}\0".encode())


def _kill_browser(browser: subprocess.Popen[bytes]) -> None:
    with suppress(OSError):
        if sys.platform == "win32":
            browser.kill()  # its child processes are in job objects that close with it
        else:
            os.killpg(browser.pid, signal.SIGKILL)
    browser.wait()


def _remove_profile(directory: Path) -> None:
    with suppress(OSError):
        socket_path = (directory / "profile" / "SingletonSocket").readlink()
        for path in (socket_path, socket_path.with_name("SingletonCookie")):
            path.unlink(missing_ok=True)
        socket_path.parent.rmdir()
    # A process that is still exiting may hold or create a file.
    for _ in range(_REMOVAL_ATTEMPTS):
        shutil.rmtree(directory, ignore_errors=True)
        if not directory.exists():
            return
        time.sleep(_POLL_INTERVAL)


if __name__ == "__main__":
    if sys.platform != "win32":
        # The browser reads commands from descriptor 3 and writes to 4.
        os.dup2(0, 3)
        os.dup2(1, 4)
    run_supervisor(sys.argv[1:])
