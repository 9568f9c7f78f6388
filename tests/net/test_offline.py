"""The suite cannot reach past loopback.

Even without the guard nothing here would leave the machine: the sockets are closed, and the
lookups use no DNS or never response.
"""

import json
import socket
import subprocess
import sys

import pytest

from tests.dsh import hosts, tools
from tests.offline.loopback_only import BLOCKED_MESSAGE

EXTERNAL_ADDRESS = ("192.0.2.1", 9)
PYTHON_LOOKUP_SCRIPT = (
    "import socket as s; s.getaddrinfo('site.example', 80, flags=s.AI_NUMERICHOST)"
)
PROBE = """
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { connect } from "node:net";
import { text } from "node:stream/consumers";
export async function apply() {
  const [output_path, python, code] = [%s, %s, %s];
  const [error] = await once(connect({ host: "site.example", port: 9, lookup() {} }), "error");
  const child = spawn(python, ["-c", code], { env: {} });
  writeFileSync(output_path, error.message + (await text(child.stderr)).trim().split("\\n").at(-1));
}
"""


@pytest.mark.parametrize(
    "use",
    [
        lambda sock: sock.connect(EXTERNAL_ADDRESS),
        lambda sock: sock.connect_ex(EXTERNAL_ADDRESS),
        lambda sock: sock.sendto(b"", EXTERNAL_ADDRESS),
        lambda sock: socket.SocketType.connect(sock, EXTERNAL_ADDRESS),
        lambda sock: socket.SocketType.sendto(sock, b"", EXTERNAL_ADDRESS),
    ],
)
def test_connections_and_datagrams_are_refused(use):
    sock = socket.socket(type=socket.SOCK_DGRAM)
    sock.close()
    with pytest.raises(OSError, match=BLOCKED_MESSAGE):
        use(sock)


def test_lookups_are_refused():
    with pytest.raises(socket.gaierror, match=BLOCKED_MESSAGE):
        socket.getaddrinfo("site.example", 80, flags=socket.AI_NUMERICHOST)
    with pytest.raises(socket.gaierror, match=BLOCKED_MESSAGE):
        socket.getnameinfo(EXTERNAL_ADDRESS, socket.NI_NUMERICHOST)


def test_guard_applies_to_child_processes():
    child = subprocess.run(
        [sys.executable, "-c", PYTHON_LOOKUP_SCRIPT], capture_output=True, text=True
    )
    assert BLOCKED_MESSAGE in child.stderr


NODE_CONNECT_SCRIPT = """
require("node:net")
  .connect({ host: "site.example", port: 9, lookup() {} })
  .on("error", (error) => console.error(error.message));
"""


def test_guard_applies_to_node():
    child = subprocess.run([tools.NODE, "-e", NODE_CONNECT_SCRIPT], capture_output=True, text=True)
    assert BLOCKED_MESSAGE in child.stderr


@pytest.mark.parametrize("version", hosts.VERSIONS)
def test_guard_applies_to_dsh_and_its_child_process(version, tmp_path):
    host = hosts.DshHost(version, tmp_path)
    host.install_plugin()
    output_path = tmp_path / "output_path"
    arguments = map(json.dumps, (str(output_path), sys.executable, PYTHON_LOOKUP_SCRIPT))
    host.add_plugin("probe", PROBE % tuple(arguments))
    host.run_turn()
    assert output_path.read_text().count(f"{BLOCKED_MESSAGE}, not site.example") == 2
