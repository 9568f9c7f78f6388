"""python -m benchmarks.speed [peers] [interfaces] [scaling]

Linux only: once everything is installed, it measures inside a network namespace that has nothing
but loopback, so that no peer can call out.
"""

import asyncio
import fcntl
import os
import socket
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks import dsh
from benchmarks.speed import interfaces, peers, scaling
from benchmarks.speed.launcher import ROOT, Launcher, install_peer, install_peers
from tests.support.site import MockSite
from tests.support.vendors import make_mock_server

SCRATCH = "BENCHMARK_SCRATCH"


def format_table(header, rows):
    print(f"\n| {' | '.join(header)} |\n|---|{'--:|' * (len(header) - 1)}")
    for row in rows:
        print(f"| {' | '.join(map(format_cell, row))} |", flush=True)


def format_cell(value):
    if isinstance(value, float):
        return f"{value:.2f}" if value < 10 else f"{value:,.0f}"
    return value or ""


def measure_all(scratch, parts):
    set_interface_flags, up = 0x8914, 1
    with socket.socket() as handle:
        fcntl.ioctl(handle, set_interface_flags, struct.pack("16sH22x", b"lo", up))
    with make_mock_server(record=False) as vendors, MockSite() as site:
        launcher = Launcher(vendors, scratch, scratch / "searchrelay" / "bin")
        if "peers" in parts:
            rows = peers.measure_rows(launcher, site)
            format_table(
                ["Measure", "Peer", "Peer's", "searchrelay", "Ratio"],
                (
                    [name, peer, peer_value, value, f"{peer_value / value:.1f}x"]
                    for name, peer, value, peer_value in rows
                ),
            )
        if "interfaces" in parts:
            rows = interfaces.measure_rows(launcher, vendors, site)
            format_table(
                ["Median wait, ms", *interfaces.COLUMNS], ([n, *times] for n, times in rows)
            )
            print(
                f"\nThe dsh bridge adds {dsh.measure_bridge_overhead_ms():.2f} "
                f"ms to a call at the median."
            )
            ms = interfaces.measure_first_read_ms(launcher, vendors, site)
            print(f"Reading 3 pages adds {ms:.0f} ms to a first search.")
            ms = interfaces.measure_mcp_exit_ms(launcher, vendors)
            print(f"The MCP server exits {ms:.0f} ms after its input closes mid-search.")
        if "scaling" in parts:
            format_table(
                ["Search with", "Usual, ms", "Ten times, ms", "Ratio"],
                ([name, a, b, f"{b / a:.1f}x"] for name, a, b in scaling.measure_rows(vendors)),
            )
            search, fetch = asyncio.run(scaling.measure_beside_large_page(vendors, site))
            print(f"\nBeside a 10 MB page: slowest search {search:.0f} ms, fetch {fetch:.0f} ms.")


def main():
    parts = sys.argv[1:] or ["peers", "interfaces", "scaling"]
    if SCRATCH in os.environ:
        return measure_all(Path(os.environ[SCRATCH]), parts)
    install_peers()
    with tempfile.TemporaryDirectory() as scratch:
        install_peer(ROOT, Path(scratch, "searchrelay"))
        command = ["unshare", "--map-root-user", "--net", sys.executable, "-m", __package__, *parts]
        return subprocess.call(command, env=os.environ | {SCRATCH: scratch})


if __name__ == "__main__":
    sys.exit(main())
