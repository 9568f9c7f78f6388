"""The manual's examples run, and its links lead somewhere."""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from searchrelay import Page
from searchrelay.engines import ENGINES
from searchrelay.settings import AppPaths, ConfigLoader
from searchrelay.settings.files import write_private
from tests.dsh.hosts import NEWEST, DshHost
from tests.support.homes import write_home
from tests.support.vendors import make_mock_server

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
# Its examples are parts of a vendor's file, not programs.
FRAGMENTS = ROOT / "docs/adding-an-engine.md"
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^searchrelay ", re.MULTILINE)


def read_page(page):
    return page.read_text(encoding="utf-8")


def find_examples(language):
    return [
        pytest.param(code, id=f"{page.name}-{number}")
        for page in PAGES
        for number, (kind, code) in enumerate(BLOCK.findall(read_page(page)))
        if kind == language and page not in (FRAGMENTS, ROOT / "README.zh.md")
    ]


def split_commands(code):
    return [words for line in code.splitlines() if (words := shlex.split(line, comments=True))]


@pytest.fixture
def new_home(home):
    """No key yet. Pages on the web cannot be reached, so the mock vendors read them."""
    page = Page(content="A paragraph of a made-up manual.\n\n" * 400)
    with make_mock_server() as vendors:
        for engine in ENGINES:
            vendors.set_behavior(engine, page, operation="fetch")
        yield write_home(home, vendors, {})


@pytest.mark.parametrize("code", find_examples("python"))
def test_python_examples(code, new_home):
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.strip()


@pytest.mark.parametrize("code", [e for e in find_examples("sh") if COMMAND.search(e.values[0])])
def test_command_examples(code, new_home, tmp_path):
    """The lines that install are run by test_packaging.py."""
    env = dict(os.environ)
    if "searchrelay dsh " in code:
        host = DshHost(NEWEST, tmp_path)
        host.run_dsh("--profile", "web", "--dump-default-config")
        env |= host.env
    for program, *arguments in split_commands(code):
        if program == "searchrelay":
            done = subprocess.run(
                [sys.executable, "-m", program, *arguments],
                input="tvly-made-up-0123456789\n",
                env=env,
                capture_output=True,
                text=True,
            )
            assert done.returncode == 0, (arguments, done.stderr)


@pytest.mark.parametrize("code", find_examples("toml"))
def test_settings_examples(code, home):
    write_private(home / "config.toml", code)
    assert (
        ConfigLoader(AppPaths.from_home()).get_current().config
        != ConfigLoader(AppPaths.from_home(home / "x")).get_current().config
    )


@pytest.mark.parametrize("code", find_examples("json"))
def test_json_examples(code):
    assert json.loads(code)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve_to_file_and_heading(page):
    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", read_page(page)))
    for target in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose):
        name, _, anchor = target.partition("#")
        path = page.parent / name if name else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", read_page(path), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_readmes_have_same_commands_links_and_figures():
    def extract_structure(name):
        text = read_page(ROOT / name)
        figures = set(re.findall(r"\d+(?:\.\d+)?", text))
        links = re.findall(r"\]\((docs/[\w-]+\.md)", text)
        return [split_commands(code) for _, code in BLOCK.findall(text)], links, figures

    assert extract_structure("README.md") == extract_structure("README.zh.md")


def test_readme_lists_every_page():
    assert all(
        f"(docs/{page.name})" in read_page(ROOT / "README.md") for page in ROOT.glob("docs/*.md")
    )
