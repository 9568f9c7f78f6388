"""The card's files: linted, bundled, and consistent in both languages."""

import re
import shutil
import subprocess
from pathlib import Path
from typing import get_args

import pytest

from searchrelay.engines import ENGINES
from searchrelay.types.config import Strategy
from searchrelay.types.query import Freshness
from searchrelay.types.quota import Operation, Window
from searchrelay.types.status import EngineHealth, KeyHealth
from tests.card.browser import read_locale
from tests.card.build import CLIENT_SCRIPT, build_client_script
from tests.card.lint import run_biome
from tests.dsh import tools

REPO = Path(__file__).parents[2]
BUNDLE = Path("src/searchrelay/dsh/bundle")
SOURCES = {path.name: path.read_text("utf-8") for path in (REPO / BUNDLE / "card").glob("*.js")}
EN, ZH = read_locale("en")["card"], read_locale("zh")["card"]


def test_bundle_passes_linter():
    completed = run_biome()
    assert completed.returncode == 0, completed.stdout + completed.stderr


@pytest.mark.parametrize("directory", ["card", "host"])
def test_linter_checks_host_and_card_sources(tmp_path, directory):
    shutil.copy(REPO / "biome.json", tmp_path)
    (tmp_path / BUNDLE / directory).mkdir(parents=True)
    (tmp_path / BUNDLE / directory / "typo.js").write_text("export const value = misspelt;\n")
    assert "noUndeclaredVariables" in run_biome(cwd=tmp_path).stderr


def test_client_script_is_current():
    is_current = CLIENT_SCRIPT.read_text("utf-8") == build_client_script()
    assert is_current, "Run `python -m tests.card.build`."


def test_client_script_does_not_throw_without_host_services():
    host = """
    const window = { __ModuleLoader__: { load({ factory }) {
      factory(() => { throw new Error("no such module"); }).apply({});
      factory(() => ({ createContext() {} })).apply({});
    } } };
    """
    completed = subprocess.run(
        [tools.NODE, "-"],
        input=host + CLIENT_SCRIPT.read_text("utf-8"),
        capture_output=True,
        encoding="utf-8",
    )
    assert completed.returncode == 0, completed.stderr
    assert re.findall("could not (load|be mounted)", completed.stderr) == ["load", "be mounted"]


def test_both_languages_have_same_texts_and_placeholders():
    assert list(EN) == list(ZH)
    assert read_locale("en")["meta"].keys() == read_locale("zh")["meta"].keys()
    for key in EN:
        assert set(re.findall(r"\{\w+\}", EN[key])) == set(re.findall(r"\{\w+\}", ZH[key])), key
    untranslated = {key for key, text in ZH.items() if not re.search("[一-鿿]", text)}
    assert untranslated == {"locale", "language"}


def test_every_text_key_in_code_exists():
    code = "".join(SOURCES.values())
    requested = set(re.findall(r'\b(?:t\(|text: )"([\w.]+)"', code))
    for setting in re.findall(r'Field, \{\s+name: "([\w.]+)"', code):
        requested |= {setting, f"{setting}.hint"}
    requested |= {f"{key}.hint" for key in re.findall(r'text: "((?:alert|import)\.\w+)"', code)}
    named_by_python = {
        "state": get_args(EngineHealth) + get_args(KeyHealth),
        "operation": get_args(Operation),
        "usage": get_args(Window),
        "routing.strategy": get_args(Strategy),
        "search.freshness": get_args(Freshness),
    }
    requested |= {f"{group}.{name}" for group, names in named_by_python.items() for name in names}
    assert len(requested) > 80
    assert requested <= EN.keys()


def test_card_source_has_no_hard_coded_engines():
    # The host's own package scope is the one exception.
    code = "".join(SOURCES.values()).lower().replace("@deepseek-ai/", "")
    assert [name for name in ENGINES if re.search(rf"\b{name}\b", code)] == []
