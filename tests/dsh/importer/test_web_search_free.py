import pytest

from searchrelay.dsh.importer import discover_legacy_config
from tests.dsh.importer.helpers import WEB, A, B, C, D, has_line_with

PATCH = f"""\
# My own notes
- id: llm
  config:
    apiKey: !!js process.env.MODEL_KEY
- id: web-search-free
  config:
    tavilyApiKey: |-
      {A}
      {B}
    exaApiKey: {C}
    jinaApiKey: ''
    providerOrder: [exa, tavily, jina]
    enableFetch: false
    searchStrategy: merge
    parallelEngines: 3
    region: CN
    language: zh-CN
    freshness: week
    blockedDomains: spam.example
    cacheMinutes: 30
    keylessJinaFetch: false
"""


def test_utf_16_file_gets_hint(legacy_home):
    legacy_home.write_file(WEB, PATCH.encode("utf-16"))
    (problem,) = legacy_home.run_import().not_imported
    assert "Save it as UTF-8" in problem


@pytest.mark.parametrize(
    "saved",
    [
        PATCH,
        "\ufeff" + PATCH.replace("\n", "\r\n"),
        "---\n" + PATCH.replace("\n", "  \n\n"),
        PATCH.replace("My own notes", "我的笔记").encode("gbk"),
        PATCH.replace("region: CN", "region:\tCN\t\n\t\n\t# where"),
        PATCH.replace("tavilyApiKey", "TavilyAPIKey").replace("merge", "Merge"),
        PATCH.replace("false", '"false"').replace(": 30", ': "30"'),
    ],
    ids=[
        "plain",
        "windows",
        "blank lines",
        "gbk comment",
        "tabs",
        "letter case",
        "quoted",
    ],
)
def test_file_variants_import_all_keys_and_settings(legacy_home, admin, saved):
    path = legacy_home.write_file(WEB, saved)

    report = legacy_home.run_import()

    assert (
        legacy_home.get_keys("tavily"),
        legacy_home.get_keys("exa"),
        legacy_home.get_keys("jina"),
    ) == ([A, B], [C], [])
    config = admin.get_config()
    assert config.order == ("exa", "tavily", "jina")
    assert config.fetch.enabled is False
    assert (config.routing.strategy, config.routing.width) == ("merge", 3)
    assert config.routing.keyless == "never"
    assert (config.search.region, config.search.language) == ("cn", "zh-cn")
    assert (config.search.freshness, config.search.exclude_sites) == ("week", ("spam.example",))
    assert config.cache.ttl == 1800
    assert config.engines == {}
    assert has_line_with(report.imported, "2 tavily keys")
    assert has_line_with(report.imported, "cache.ttl = 1800,", "cacheMinutes", str(path))
    assert report.not_imported == ()
    assert report.plain_text_keys == (str(path),)


def test_keys_are_merged_from_all_files_and_first_file_sets_setting(legacy_home, admin):
    paths = [
        legacy_home.write_free_patch("cordis.patch.yml", exaApiKey=A),
        legacy_home.write_free_patch(exaApiKey=f"{B}\n{A}", region="auto"),
        legacy_home.write_file(
            "settings.yaml", f"web-search-free:\n  exaApiKey: {C}\n  language: ja\n"
        ),
        legacy_home.write_file(
            "settings.yaml.imported",
            {"web-search-free": {"exaApiKey": D, "region": "US", "language": "ja"}},
        ),
    ]

    report = legacy_home.run_import()

    assert legacy_home.get_keys("exa") == [A, B, C, D]
    assert (admin.get_setting("search.region"), admin.get_setting("search.language")) == (
        None,
        "ja",
    )
    [overruled] = report.not_imported
    assert overruled.startswith(f"region in {paths[3]}: it differs from region in {paths[1]}")
    assert report.plain_text_keys == tuple(map(str, paths))


def test_later_entry_overrides_earlier_entry(legacy_home, admin):
    first, second = ({"id": "web-search-free", "config": {"region": r}} for r in ("JP", "KR"))
    legacy_home.write_file(
        WEB, [{"insert": [{"id": "mine", "group": True, "config": [first]}]}, second]
    )

    assert has_line_with(legacy_home.run_import().not_imported, "region", "differs")
    assert admin.get_setting("search.region") == "kr"


def test_profile_option_excludes_other_profiles(legacy_home):
    legacy_home.write_free_patch(exaApiKey=A)
    legacy_home.write_free_patch("profiles/desktop/cordis.patch.yml", exaApiKey=B)
    legacy_home.write_file("settings.yaml", {"web-search-free": {"exaApiKey": C}})

    legacy_home.run_import("desktop")

    assert legacy_home.get_keys("exa") == [B, C]


@pytest.mark.parametrize("content", ["", "web-search-free:\n", "web-search-free: {}\nui: 1\n"])
def test_empty_section_imports_nothing(legacy_home, home, content):
    legacy_home.write_file("settings.yaml", content)
    legacy_home.write_file(WEB, "- id: sousuo\n")

    assert not discover_legacy_config(legacy_home.directory)
    assert legacy_home.run_import().not_imported == ()
    assert not home.exists()


def test_legacy_defaults_set_no_setting(legacy_home, admin):
    legacy_home.write_free_patch(
        enableFetch=True,
        parallelEngines=2,
        region="auto",
        language="auto",
        freshness="any",
        blockedDomains="",
        preferredDomains="",
        snippetLength=300,
        tavilySearchDepth="basic",
        cacheMinutes=10,
    )

    report = legacy_home.run_import()

    assert (report.imported, report.not_imported, report.plain_text_keys) == ((), (), ())
    assert not admin.paths.config.exists()


def test_disabled_cache_stays_disabled(legacy_home, admin):
    legacy_home.write_free_patch(cacheMinutes=0)
    legacy_home.run_import()
    assert admin.get_setting("cache.ttl") == 0


@pytest.mark.parametrize("engine", ["keenable", "baidu", "volcengine", "youcom"])
def test_keys_of_later_engines_arrive(legacy_home, engine):
    legacy_home.write_free_patch(**{f"{engine}ApiKey": A})
    legacy_home.run_import()
    assert legacy_home.get_keys(engine) == [A]


def test_paid_engine_gets_keys_but_stays_disabled(legacy_home, admin):
    legacy_home.write_free_patch(deepseekApiKey=A)

    report = legacy_home.run_import()

    assert legacy_home.get_keys("deepseek") == [A]
    assert not admin.runtime.loader.get_current().get_instance("deepseek").in_use
    assert has_line_with(report.not_imported, "no free tier", "engines.deepseek.enabled true")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("serpingapiApiKey", A),
        ("preferredDomains", "docs.example"),
        ("snippetLength", 600),
        ("tavilySearchDepth", "advanced"),
        ("fetchSource", "providers"),
        ("keylessJinaFetch", True),
        ("brandNewSwitch", True),
    ],
)
def test_unsupported_settings_are_reported_and_skipped(legacy_home, admin, name, value):
    path = legacy_home.write_free_patch(**{name: value})

    report = legacy_home.run_import()

    [line] = report.not_imported
    assert line.startswith(f"{name} in {path}: ")
    assert report.plain_text_keys == ((str(path),) if value == A else ())
    assert not admin.paths.config.exists()


def test_fetch_source_dsh_disables_engine_fetch(legacy_home, admin):
    legacy_home.write_free_patch(fetchSource="dsh")
    legacy_home.run_import()
    assert admin.get_config().fetch.engines is False


def test_searxng_urls_become_instances_at_searxngs_position_in_order(legacy_home, admin):
    legacy_home.write_free_patch(
        searxngApiKey="http://one.example:8080/\nhttps://two.example/sx/search?q=a\n"
        f"http://one.example:8080\nhttps://me:{A}@three.example\nfour.example",
        exaApiKey=B,
        providerOrder=["searxng", "serpingapi", "exa"],
    )

    report = legacy_home.run_import()

    assert [(e.id, e.base_url) for e in admin.list_engines() if e.in_use] == [
        ("searxng", "http://one.example:8080"),
        ("searxng-2", "https://two.example/sx"),
        ("exa", None),
    ]
    assert has_line_with(report.not_imported, "URL 4 of", "password")
    assert has_line_with(report.not_imported, "URL 5 of", "http://")
    assert has_line_with(report.not_imported, "providerOrder", "serpingapi")
    assert legacy_home.run_import().imported == ()


def test_long_list_of_searxng_servers_keeps_first(legacy_home, admin):
    legacy_home.write_free_patch(
        searxngApiKey=[f"https://s{number}.example" for number in range(22)]
    )

    assert has_line_with(legacy_home.run_import().not_imported, "the last 2 of searxngApiKey")
    assert admin.get_setting("engines.searxng-20.base_url") == "https://s19.example"
    assert sum(engine.in_use for engine in admin.list_engines()) == 20


def test_existing_searxng_instance_is_preserved(legacy_home, admin):
    admin.update_settings({"engines.searxng.base_url": "https://mine.example"})
    legacy_home.write_free_patch(searxngApiKey="https://old.example\nhttps://mine.example/")

    legacy_home.run_import()

    assert {e.id: e.base_url for e in admin.list_engines() if e.in_use} == {
        "searxng": "https://mine.example",
        "searxng-2": "https://old.example",
    }


def test_blocked_domains_map_to_equivalent_exclude_sites(legacy_home, admin):
    legacy_home.write_free_patch(
        blockedDomains="https://WWW.One.example/a?b，*.two.example x\nthree.example:81,例子.中国"
    )

    report = legacy_home.run_import()

    assert admin.get_config().search.exclude_sites == (
        "one.example",
        "two.example",
        "three.example",
        "xn--fsqu00a.xn--fiqs8s",
    )
    assert has_line_with(report.not_imported, "item 3 of blockedDomains")


def test_too_many_blocked_domains_keeps_first(legacy_home, admin):
    sites = [f"site{number}.example" for number in range(103)]
    legacy_home.write_free_patch(blockedDomains="\n".join(sites))

    assert has_line_with(legacy_home.run_import().not_imported, "the last 3 of blockedDomains")
    assert admin.get_config().search.exclude_sites == tuple(sites[:100])
