import asyncio
import http.client
import subprocess
import sys
import tomllib

import pytest

from searchrelay.engines import ENGINES
from searchrelay.types.errors import RelayError
from searchrelay.types.http import Response


async def get_outcome(call):
    try:
        return "ok" if (await call).sources else "empty"
    except RelayError as error:
        return error.kind


async def test_hits_vary_with_query_and_count(client):
    first = await client.search("tavily", text="中文", count=3)
    second = await client.search("tavily", text="英文", count=5)
    assert len({source.url for source in first.sources + second.sources}) == 8


async def test_newest_matching_rule_is_used(client):
    client.vendors.set_behavior("tavily", "empty")
    client.vendors.set_behavior("tavily", "quota", key="a")
    client.vendors.set_behavior("tavily", "outage", times=1)
    client.vendors.set_behavior("tavily", "auth", operation="fetch")
    outcomes = [await get_outcome(client.search("tavily", key)) for key in "aab"]
    assert outcomes == ["outage", "quota", "empty"]


async def test_behavior_may_be_callable(client):
    async def decide(call):
        return "ok" if call.subject == "fine" else Response(status=429, retry_after=3)

    client.vendors.set_behavior("exa", decide, delay=0.01)
    assert await get_outcome(client.search("exa", text="fine")) == "ok"
    assert await get_outcome(client.search("exa", text="other")) == "rate_limit"


@pytest.mark.parametrize("behavior", ["reset", "broken"])
async def test_connection_can_break(client, behavior):
    client.vendors.set_behavior("exa", behavior)
    assert await get_outcome(client.search("exa")) == "outage"


async def test_hanging_request_records_disconnect(client):
    client.vendors.set_behavior("exa", "hang")
    search = asyncio.create_task(client.search("exa"))
    while not client.vendors.calls:
        await asyncio.sleep(0.01)
    assert not client.last_request.disconnected
    search.cancel()
    while not client.last_request.disconnected:
        await asyncio.sleep(0.01)


async def test_missing_required_key_is_rejected(client):
    assert await get_outcome(client.search("brave", "")) == "auth"


def test_unknown_behavior_is_rejected(vendors):
    with pytest.raises(ValueError, match="baidu has no 'quota' response"):
        vendors.set_behavior("baidu", "quota")


def test_mock_settings_cover_every_hosted_vendor(vendors):
    engines = tomllib.loads(vendors.build_config())["engines"]
    assert set(ENGINES) - set(engines) == {"searxng"}
    assert engines["exa"] == {"base_url": vendors.get_base_url("exa")}


def test_mock_server_process_exits_when_stdin_closes():
    command = [sys.executable, "-m", "tests.support.vendors"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, text=True, **pipes) as server:
        connection = http.client.HTTPConnection(server.stdout.readline().strip().split("/")[2])
        connection.request("GET", "/searxng/search?q=x")
        assert connection.getresponse().status == 200
        assert server.communicate() == ("", "")
        connection.close()
    assert server.returncode == 0
