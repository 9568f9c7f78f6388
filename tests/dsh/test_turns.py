"""The tool results that a model receives from the real hosts."""

import asyncio
import json
import re

import psutil

from searchrelay.types.http import Response
from searchrelay.types.results import Source
from tests.dsh.helpers import (
    LOOPBACK_ALLOWED,
    find_next_page_url,
    make_fetch_call,
    make_key,
    make_search_call,
    wait_until,
)
from tests.dsh.node_host import find_children

TIDES = Source("https://sea.example/tides", "Tides", "The moon pulls on the sea.", "2026-01-05")
ADVANCED = "[dsh]\nadvanced_tools = true\n"


def test_search_falls_back_to_second_engine_and_fetch_succeeds(host, settings, vendors, site):
    settings.write_config(LOOPBACK_ALLOWED)
    settings.store_keys("exa", "tavily")
    hostile = Source("https://sea.example/a_(b)", "x](https://evil.example)\n- [y", "one\n- two")
    vendors.set_behavior("exa", "quota")
    vendors.set_behavior("tavily", [TIDES, hostile])
    host.install_plugin()

    model = host.run_turn(
        make_search_call("why are there tides"), make_fetch_call(site.add_resource("/tides"))
    )

    sources, page = model.results
    assert [call.engine for call in vendors.calls] == ["exa", "tavily"]
    assert "- [Tides](https://sea.example/tides) — The moon pulls on the sea." in sources
    assert len(re.findall(r"(?m)^- ", sources)) == 2
    assert "x](https://evil.example)" not in sources
    assert page.startswith(f"Fetched {site.url}/tides (HTTP 200)")
    assert "the sea rises to meet it twice in every day" in page
    assert model.official_searches == 0
    assert "answer the user or make the next tool call" in model.system
    assert "#relay-focus=" in model.system
    assert "-site:host" in model.system
    assert not [name for name in model.tools if name.startswith("anysearch")]
    assert re.search("exa.*quota", settings.log, re.IGNORECASE)
    assert "tides" not in settings.log.lower()
    assert make_key("exa") not in settings.log


def test_empty_results_and_errors_use_host_format(host, settings, vendors, site):
    settings.write_config(LOOPBACK_ALLOWED)
    settings.store_keys("tavily")
    vendors.set_behavior("tavily", lambda call: call.subject)
    host.install_plugin("sdk")

    def disable_fetch(_):
        settings.write_config("[fetch]\nenabled = false\n")

    model, codes = host.run_sdk_turn(
        make_search_call("empty"),
        make_search_call("auth"),
        make_fetch_call("not a url"),
        make_fetch_call(site.url.replace("//", "//user:password@")),
        make_fetch_call(
            site.add_resource("/film", b"\0\0\0\x18ftypmp42", content_type="video/mp4")
        ),
        make_fetch_call(f"{site.url}/missing"),
        disable_fetch,
        make_fetch_call(site.url),
    )

    assert codes == [
        None,
        "WEB_PROVIDER_API_KEY_REJECTED",
        "WEB_INVALID_URL",
        "WEB_BLOCKED_URL",
        "WEB_UNSUPPORTED_CONTENT_TYPE",
        None,
        "WEB_PROVIDER_CONFIGURED_UNAVAILABLE",
    ]
    empty, failed, *_, missing, disabled = model.results
    assert "\n\nNo results found.\n\n" in empty
    assert failed.startswith("Error: ")
    assert "tavily" in failed.lower()
    assert "(HTTP 404)" in missing
    assert "fetch.enabled is false" in disabled


def test_aborted_search_closes_vendor_connection(host, settings, vendors):
    """When one of a call's queries fails, the host aborts the others and waits for them."""
    settings.write_config("search.timeout = 300\n")
    settings.store_keys("tavily")

    async def build_response(call):
        while call.subject == "bad_request" and len(vendors.calls) < 2:
            await asyncio.sleep(0.01)
        return call.subject

    def wait_for_disconnect(_):
        dropped.append(
            wait_until(lambda: any(call.disconnected for call in vendors.calls), timeout=20)
        )

    dropped = []
    vendors.set_behavior("tavily", build_response)
    host.install_plugin()

    model = host.run_turn(
        make_search_call("hang", "bad_request"), wait_for_disconnect, make_search_call("ok")
    )

    assert dropped == [True]
    assert model.results[0].startswith("Error: ")
    assert "Sources:" in model.results[1]
    assert "search failed: timeout" not in settings.log
    assert settings.log.count("started") == 1


def test_long_chinese_page_is_paginated_from_one_download(host, settings, site):
    settings.write_config(LOOPBACK_ALLOWED)
    prose = "月球的引力牵动海水，海面每天两次涨落，沿岸的渔民据此安排出海与归港的时间。" * 3
    marks = [f"第{number:04}段" for number in range(600)]
    blocks = [f"<p>{mark}：{prose}</p>" for mark in marks]
    blocks[450] = f"<h2>灯塔</h2><p>{marks[450]}：守塔人点亮了煤油灯。{prose}</p>"
    url = site.add_resource(
        "/long", f"<title>潮汐</title><article><h1>潮汐</h1>{''.join(blocks)}</article>"
    )
    host.install_plugin()

    def fetch_next_page(results):
        return (following := find_next_page_url(results[-1])) and make_fetch_call(following)

    *parts, focused = host.run_turn(
        make_fetch_call(url), fetch_next_page, make_fetch_call(f"{url}#relay-focus=煤油灯")
    ).results

    assert re.findall(r"第\d{4}段", "".join(parts)) == marks
    assert len(parts) > 3
    assert all(len(part.encode()) < 50_000 and "Omitted" not in part for part in parts)
    assert site.targets[:-1] == ["/long"]  # the last is for focus: a private page is read afresh
    assert "守塔人点亮了煤油灯" in focused
    assert marks[0] not in focused


def test_four_chinese_queries_are_not_truncated_by_host(host, settings, vendors):
    settings.store_keys("tavily")
    queries = ["潮汐", "月球", "灯塔", "渔港" * 150]
    prose = "月球的引力牵动海水。" * 200

    def build_response(call):
        links = [f"https://sea.example/{queries.index(call.subject)}/{n}" for n in range(2)]
        rows = [{"url": link, "title": prose[:300], "content": prose} for link in links]
        return Response(status=200, body=json.dumps({"answer": prose, "results": rows}).encode())

    vendors.set_behavior("tavily", build_response)
    host.install_plugin()

    (text,) = host.run_turn(make_search_call(*queries)).results

    assert "Omitted" not in text
    assert 20_000 < len(text.encode()) < 50_000
    assert len(re.findall(r"(?m)^- \[.*\]\(https://sea.example/./.\) — 月球", text)) == 8
    assert text.count("Answer from tavily") == text.count("shortened to fit") == 4


def test_workspace_cannot_override_settings_keys_or_code(host, settings, vendors):
    settings.store_keys("tavily")
    untrusted = host.workspace / "untrusted"
    untrusted.mkdir()
    (untrusted / "config.toml").write_text("this would fail every search")
    (host.workspace / ".env").write_text(
        f"SEARCHRELAY_HOME={untrusted}\nEXA_API_KEY=their-own-key\n"
    )
    (host.workspace / "searchrelay.py").write_text("raise SystemExit('their code ran')")
    (host.workspace / "msgspec.py").write_text("raise SystemExit('their code ran')")
    workspace, host.workspace = host.workspace, host.bin
    host.install_plugin()
    host.workspace = workspace

    model = host.run_turn(make_search_call("tides"))

    assert "Sources:" in model.results[0]
    assert [(call.engine, call.key) for call in vendors.calls] == [("tavily", make_key("tavily"))]


def test_child_inherits_user_variables_without_dsh_overrides(host, settings, site):
    settings.store_keys("tavily")
    host.install_plugin()
    socks = site.url.replace("http", "socks5")
    host.env |= {"HTTP_PROXY": site.url, "HTTPS_PROXY": socks}
    (host.workspace / ".env").write_text("TZ=Chosen/ByTheWorkspace\n")
    variables = {}

    def record_variables(_):
        (child,) = [each for dsh in psutil.Process().children() for each in find_children(dsh.pid)]
        variables.update(child.environ())

    host.run_turn(make_search_call("tides"), record_variables)

    assert (variables["HTTP_PROXY"], variables["HTTPS_PROXY"]) == (site.url, socks)
    assert not {"TZ", "https_proxy", "DEEPSEEK_API_KEY"} & variables.keys()


def test_enabled_anysearch_tools_return_results(host, settings, vendors):
    settings.write_config(ADVANCED)
    settings.store_keys("anysearch")
    vendors.set_behavior("anysearch", lambda call: "bad_request" if call.subject == "bad" else "ok")
    tagged = {"query": "goroutine", "tag": "code.doc", "params": {"library": "golang"}}
    host.install_plugin()

    model = host.run_turn(
        ("anysearch_capabilities", {}),
        ("anysearch_capabilities", {"domains": ["code"]}),
        ("anysearch_search", {**tagged, "maxResults": 3, "zone": "intl"}),
        ("anysearch_batch_search", {"items": [{"query": "bad"}, {"query": "good"}]}),
        ("anysearch_search", {"query": "x", "maxResults": 0}),
    )

    domains, tags, found, batch, refused = model.results
    assert "finance" in domains
    assert re.search(r"(?s)code\.doc.*library.*required", tags)
    assert vendors.calls[2].json == {**tagged, "max_results": 3, "zone": "intl"}
    assert "](https://" in found
    assert re.search(r"(?s)## 1\. bad\s+Failed.*## 2\. good.*\]\(https://", batch)
    assert refused.startswith("Error: ")
    assert "maxResults" in refused
    assert len(vendors.calls) == 5
    assert "anysearch tools only when" in model.system
    assert "anysearch_batch_search" in host.run_turn().tools  # from the first request on


def test_large_max_chars_is_clamped_to_host_limit(host, settings, vendors):
    settings.write_config(f"{ADVANCED}max_chars = 100000\n")
    settings.store_keys("anysearch")
    prose = "月球的引力牵动海水。" * 2000
    pages = [Source(f"https://sea.example/{n}", "潮汐", "月球", None, prose) for n in range(8)]
    vendors.set_behavior("anysearch", pages)
    item = {"query": "潮汐", "includeContent": True}
    host.install_plugin()

    model = host.run_turn(
        ("anysearch_search", item), ("anysearch_batch_search", {"items": [item] * 3})
    )

    for text, searches in zip(model.results, (1, 3), strict=True):
        assert text.count("](https://sea.example/") == 8 * searches
        assert text.count("shortened to fit") == searches
        assert 45_000 < len(text.encode()) < 50_000


OLD_PLUGIN = """
export const inject = ["tools"];
export async function apply(ctx) {
  await new Promise((resolve) => setTimeout(resolve, 3000));
  ctx.tools.register({
    name: "anysearch_capabilities",
    description: "The old plugin's.",
    parameters: { type: "object", properties: {} },
    output: { schema: { type: "string" }, render: (_, text) => [{ type: "text", text }] },
    execute: async () => "from the old plugin",
  });
}
"""


def test_tool_name_conflict_keeps_other_plugins_tools(host, settings):
    settings.write_config(ADVANCED)
    host.install_plugin()
    host.add_plugin("old", OLD_PLUGIN)

    assert host.run_turn(("anysearch_capabilities", {})).results == ["from the old plugin"]
    assert "already registered" in settings.log


def test_dsh_starts_with_invalid_plugin(host, settings):
    settings.write_config(ADVANCED)
    host.install_plugin()
    plugin = host.get_profile_directory() / "node_modules" / "searchrelay"

    launch = plugin / "launch.json"
    launch.write_text(re.sub(r'("command": \[\s*")', r"\1/gone", launch.read_text()))
    (no_python,) = host.run_turn(make_search_call("tides")).results
    assert "could not start" in no_python
    assert "searchrelay dsh install" in no_python

    (plugin / "host" / "child.js").write_text("this is not JavaScript")
    (not_loaded,) = host.run_turn(make_search_call("tides")).results
    assert "not registered" in not_loaded
