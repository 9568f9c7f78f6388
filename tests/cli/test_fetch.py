"""`searchrelay fetch` and `search --read`, against a site on loopback."""

import re

import pytest

from searchrelay.types.results import Source
from tests.cli.helpers import open_terminal, posix_only, run_cli
from tests.settings.helpers import write_file
from tests.support.site import MockSite

TEXT = "".join(f"Paragraph {n} is about [/]thing{n}, 中文 and little else.\n\n" for n in range(40))
PLAIN = "text/plain; charset=utf-8"


@pytest.fixture
def site(vendors, home):
    write_file(
        home / "config.toml", f'[fetch]\nallow_private = ["127.0.0.1"]\n{vendors.build_config()}'
    )
    with MockSite() as site:
        yield site


@pytest.fixture
def url(site):
    return site.add_resource("/page", TEXT.encode(), content_type=PLAIN)


def test_stdout_holds_only_page(url):
    done = run_cli("fetch", url)
    assert done.stdout.strip() == TEXT.strip()
    assert run_cli("fetch", "--json", url).json["engine"] == "local"


def test_stderr_says_how_to_read_on(url):
    first = run_cli("fetch", "--max-chars", "1500", url)
    offset = re.search(r"--offset (\d+)", first.stderr)[1]
    remainder = run_cli("fetch", "--offset", offset, url)
    assert (first.stdout + remainder.stdout).split() == TEXT.split()
    assert "--offset" not in remainder.stderr


def test_focus_gives_matching_passage(url):
    out = run_cli("fetch", "--focus", "thing37", "--max-chars", "400", url).stdout
    assert "Paragraph 37 " in out
    assert "Paragraph 1 " not in out


def test_focus_says_how_to_read_around_its_passages(site):
    text = f"# One\n\n{TEXT}# Two\n\nA quokka smiles.\n\n{TEXT}"
    url = site.add_resource("/a.md", text.encode(), content_type="text/markdown; charset=utf-8")
    found = run_cli("fetch", "--focus", "quokka", "--max-chars", "400", url)
    offset = re.search(r"--offset (\d+)", found.stderr)[1]
    assert run_cli("fetch", "--offset", offset, url).stdout.startswith("# Two")


def test_http_404_prints_page_and_notice(site):
    done = run_cli(
        "fetch", site.add_resource("/gone", b"It has gone.", status=404, content_type=PLAIN)
    )
    assert done.stderr.count("404") == 1


@posix_only
def test_terminal_does_not_parse_page_as_markup(url):
    with open_terminal("fetch", url) as screen:
        assert screen.wait_for_exit() == 0
    assert "about [/]thing39, 中文" in screen.text
    assert "read by this machine" in screen.text


def test_errors_have_their_kinds_and_statuses(url, site):
    assert run_cli("fetch", "--json", "words", status=2).json["error"]["kind"] == "invalid"
    run_cli("config", "unset", "fetch.allow_private")
    assert run_cli("fetch", "--json", url, status=1).json["error"]["kind"] == "blocked"
    assert not site.requests


def test_read_prints_passages_in_place_of_snippet(url, vendors, home):
    write_file(home / "keys/exa", "a-key")
    vendors.set_behavior("exa", [Source(url, "Title", "only a snippet")])
    assert "Paragraph 37 " in run_cli("search", "--read", "1", "thing37").stdout


def test_several_urls_are_labelled_and_fail_separately(url):
    done = run_cli("fetch", "ftp://a/", url, "--max-chars", "600", status=1)
    assert done.stderr.startswith("Error: ftp://a/: ")
    assert f"\n{url}: Characters 0 to " in done.stderr
    assert f"==> {url} <==\nParagraph 0 " in done.stdout
    failed, page = run_cli("fetch", "--json", "ftp://a/", url, status=1).json["pages"]
    assert (failed["url"], failed["error"]["kind"], page["status"]) == ("ftp://a/", "invalid", 200)


def test_map_prints_one_page_per_line(site):
    url = site.add_resource("/", "<a href=/a>Pumps</a> <a href=/b>Moon phases</a>")
    assert run_cli("map", url, "--focus", "moon").stdout == f"{url}b  Moon phases\n{url}a  Pumps\n"
    assert run_cli("map", url, "-n", "1", "--json").json["total"] == 2
