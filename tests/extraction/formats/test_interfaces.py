"""Each format through each interface, served with no useful media type or file name."""

import asyncio
import os
import sys
from itertools import batched

import pytest
from mcp import Client, StdioServerParameters

from searchrelay import Relay, extract
from tests.cli.helpers import run_cli
from tests.dsh.node_host import NodeHost, stage_bundle
from tests.extraction.formats.samples import PHRASE, SAMPLES


@pytest.fixture
def urls(site, write_config):
    write_config('allow_private = ["127.0.0.1"]\nengines = false')
    return {
        name: site.add_resource(f"/{index}", body, 200, "application/octet-stream")
        for index, (name, body) in enumerate(SAMPLES.items())
    }


@pytest.mark.parametrize("name", SAMPLES)
def test_extract_reads_format(name):
    assert PHRASE in extract(SAMPLES[name]).content


async def test_relay_reads_every_format(urls):
    async with Relay() as relay:
        for name, url in urls.items():
            assert PHRASE in (await relay.fetch(url)).content, name


async def test_declared_office_media_type_is_downloaded(site, fetch_page):
    media_type = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
    page = await fetch_page(site.add_resource("/file", SAMPLES["docx"], 200, media_type))
    assert page.content == PHRASE


async def test_cli_reads_every_format(urls):
    for batch in batched(urls.values(), 10, strict=False):
        result = await asyncio.to_thread(run_cli, "fetch", *batch)
        assert result.stdout.count(PHRASE) == len(batch)


async def test_mcp_reads_every_format(urls):
    arguments = ["-m", "searchrelay", "mcp"]
    server = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
    async with Client(server) as client:
        for name, url in urls.items():
            result = await client.call_tool("web_fetch", {"url": url})
            assert PHRASE in result.content[0].text, name


def test_dsh_bridge_reads_every_format(urls, home, tmp_path):
    with NodeHost(stage_bundle(tmp_path / "bundle", home)) as node:
        for name, url in urls.items():
            assert PHRASE in node.get_result("fetch", url=url)["body"]["content"], name
