"""The `searchrelay` command."""

import gc
import sys

# Lazy, so that Ctrl-C during the import prints no traceback.
lazy from searchrelay.cli.root import run_command_line

_EXIT_INTERRUPTED = 130


def main() -> None:
    # Imports allocate many objects but no garbage, and a collection at exit is wasted work.
    gc.set_threshold(50_000)
    if sys.argv[1:2] == ["search"]:
        # Imports dominate one search, and it uses only part of aiohttp, click and asyncio.
        gc.disable()
        sys.set_lazy_imports("all")
    try:
        exit_status = run_command_line(sys.argv[1:])
    except KeyboardInterrupt:
        exit_status = _EXIT_INTERRUPTED
    gc.freeze()
    sys.exit(exit_status)
