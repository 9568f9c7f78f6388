import json
from dataclasses import dataclass

import aiohttp
from yarl import URL

from tests.support.homes import write_home

MCP_HEADERS = {"Accept": "application/json, text/event-stream"}


def write_settings(home, vendors, site, extra_settings="", **engine_settings):
    """One Tavily key. `site` is the only private address allowed, and the proxy for all others."""
    settings = f"""
        fetch.allow_private = ["{site.url.removeprefix("http://")}"]
        fetch.engines = false
        fetch.browser = "off"
        network.proxy = "{site.url}"
        network.dns_fallback = false
        routing.keyless = "never"
        {extra_settings}"""
    write_home(home, vendors, {"tavily": 1}, settings, **engine_settings)


def build_tool_call(name, **arguments):
    params = {"name": name, "arguments": arguments}
    return {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}


@dataclass
class HttpResult:
    status: int
    headers: object
    body: bytes

    @property
    def json(self):
        assert self.headers["Content-Type"] == "application/json"
        return json.loads(self.body)


@dataclass
class ServerClient:
    url: str
    token: str
    session: aiohttp.ClientSession

    async def send_request(self, method, path, *, authorize=True, headers=None, **options):
        authorization = {"Authorization": f"Bearer {self.token}"} if authorize else {}
        headers = MCP_HEADERS | authorization | (headers or {})
        url = URL(self.url + path, encoded=True)
        async with self.session.request(method, url, headers=headers, **options) as response:
            return HttpResult(response.status, response.headers, await response.read())

    async def post_json(self, path, content, status=200):
        result = await self.send_request("POST", path, json=content)
        assert result.status == status, result.body
        return result.json

    async def get_json(self, path, status=200):
        result = await self.send_request("GET", path)
        assert result.status == status, result.body
        return result.json
