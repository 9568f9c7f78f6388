"""The child process that dsh starts: `python -m searchrelay.dsh PROTOCOL`."""

import asyncio
import signal
import sys

from searchrelay.common.stdio import StdioPipes
from searchrelay.dsh.bridge import log
from searchrelay.dsh.bridge.methods import Methods
from searchrelay.dsh.bridge.server import Bridge
from searchrelay.relay import Relay
from searchrelay.types.version import DSH_PROTOCOL, VERSION
lazy from searchrelay.dsh.migration import DshMigration


async def serve_bridge(pipes: StdioPipes) -> None:
    log.configure_logging()
    async with Relay() as relay:
        await Bridge(pipes, Methods(relay, lambda: DshMigration())).serve_requests()


def run_bridge() -> None:
    if sys.argv[1:] != [str(DSH_PROTOCOL)]:
        sys.exit(f"dsh's copy of the plugin does not match searchrelay {VERSION}")
    # Ctrl-C signals the whole process group, and dsh decides which calls it cancels.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    asyncio.run(serve_bridge(StdioPipes()))


if __name__ == "__main__":
    run_bridge()
