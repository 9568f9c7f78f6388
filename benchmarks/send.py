"""What the network layer adds to aiohttp: CPU for a request, and for starting up.

python -m benchmarks.send
"""

import asyncio
import ssl
import statistics
import subprocess
import sys
import time
from pathlib import Path

import aiohttp

from searchrelay.net import HttpClient
from searchrelay.types.config import NetworkSettings
from searchrelay.types.http import Request
from tests.support.soak import start_failing_servers

ROUNDS = 15
REQUESTS = 300
HEADERS = {"Authorization": "Bearer 0123456789abcdef", "Content-Type": "application/json"}
BODY = b'{"query": "tides"}'
IMPORTS = {
    "aiohttp": "import aiohttp",
    "the TLS context, at the first HTTPS call": (
        "from searchrelay.net.tls import make_context\n"
        "start = time.process_time()\n"
        "make_context(None)"
    ),
}


async def measure_request_cpu(ca_file, url):
    client = HttpClient(NetworkSettings(ca_file=ca_file))
    context = ssl.create_default_context(cafile=ca_file)
    request = Request(method="POST", url=url, headers=HEADERS, body=BODY)

    async def send_with_client():
        await client.send_request(request, timeout=10)

    async def send_with_aiohttp():
        async with session.post(url, headers=HEADERS, data=BODY, ssl=context) as response:
            await response.read()

    cpu_seconds = {send_with_aiohttp: [], send_with_client: []}
    async with aiohttp.ClientSession() as session:
        for _ in range(ROUNDS):
            for call, rounds in cpu_seconds.items():
                start = time.process_time()
                for _ in range(REQUESTS):
                    await call()
                rounds.append((time.process_time() - start) / REQUESTS)
    await client.aclose()
    return [statistics.median(rounds) for rounds in cpu_seconds.values()]


def measure_startup_cpu(code):
    program = (
        "import asyncio, time, searchrelay.net\nstart = time.process_time()\n"
        f"{code}\nprint(time.process_time() - start)"
    )
    runs = (subprocess.check_output([sys.executable, "-c", program]) for _ in range(7))
    return statistics.median(map(float, runs))


def main():
    with start_failing_servers() as (directory, url):
        aiohttp_seconds, client_seconds = asyncio.run(
            measure_request_cpu(str(Path(directory, "ca.pem")), f"{url}/first")
        )
    print(f"One request with aiohttp: {aiohttp_seconds * 1e6:.0f} µs")
    print(f"One request with HttpClient: {client_seconds * 1e6:.0f} µs")
    for name, code in IMPORTS.items():
        print(f"Loading {name}: {measure_startup_cpu(code) * 1000:.0f} ms")


if __name__ == "__main__":
    main()
