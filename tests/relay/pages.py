"""A loopback site of long pages, each with one distinctive sentence."""

import asyncio
from contextlib import asynccontextmanager

from aiohttp import web
from aiohttp.test_utils import TestServer

from searchrelay import Source

FILLER = "Nothing of note happens in this paragraph, however long it goes on.\n\n" * 300


@asynccontextmanager
async def serve_long_pages():
    async def handle_page(request):
        name = request.match_info["name"]
        if name == "moved":
            raise web.HTTPFound("/one")
        if name == "slow":
            await asyncio.Event().wait()
        text = f"# {name}\n\n{FILLER}The quokka of {name} smiles.\n\n{FILLER}"
        return web.Response(
            text=text, content_type="text/markdown", status=404 if name == "gone" else 200
        )

    app = web.Application()
    app.router.add_get("/{name}", handle_page)
    async with TestServer(app) as server:
        yield lambda *names: [Source(str(server.make_url(f"/{n}")), n, "snip") for n in names]
