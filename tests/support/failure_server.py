"""An HTTPS server for the soak: a SearXNG and a web site that fail as the request specifies.

Usage: python -m tests.support.failure_server CA_FILE. It writes its CA there, prints its port, and
serves until stdin closes.
"""

import asyncio
import gzip
import json
import re
import ssl
import sys

import trustme

from tests.support.servers import (
    ScriptedServer,
    build_response,
    never_respond,
    reset_connection,
    send_and_close,
    send_slowly,
)

RESULTS = [
    {"url": f"https://example.com/{n}", "title": f"Result {n}", "content": "Some words. " * 20}
    for n in range(8)
]
SEARCH = build_response(
    body=json.dumps({"results": RESULTS}).encode(), Content_Type="application/json"
)
PAGE = build_response(body=b"A line of an ordinary page.\n" * 400, Content_Type="text/plain")


def make_handler(data):
    async def send_response(request, reader, writer):
        writer.write(data)
        await writer.drain()

    return send_response


def make_failure_handlers():
    bomb = gzip.compress(bytes(200_000_000))
    return {
        "reset": reset_connection,
        "hang": never_respond,
        "drip": send_slowly,
        "bomb": make_handler(
            build_response(body=bomb, Content_Encoding="gzip", Content_Type="text/plain")
        ),
        "broken": send_and_close(SEARCH[:-500]),
        "unavailable": make_handler(build_response(503)),
    }


async def run_server(ca_file):
    handlers = make_failure_handlers()

    async def handle_request(request, reader, writer):
        match = re.search(r"failure-([a-z]+)-([a-z]+)", request.path + request.body.decode())
        failure_mode = match and match[2 if request.path.startswith("/second") else 1]
        healthy = make_handler(PAGE if request.path.startswith("/page") else SEARCH)
        await handlers.get(failure_mode, healthy)(request, reader, writer)

    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(ca_file)
    site = await ScriptedServer(handle_request, tls=tls).start()
    print(site.port, flush=True)
    await asyncio.to_thread(sys.stdin.read)
    await site.aclose()


if __name__ == "__main__":
    asyncio.run(run_server(sys.argv[1]))
