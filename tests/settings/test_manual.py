"""docs/settings.md says what the code does."""

import json
import re
from pathlib import Path

import msgspec

from searchrelay.settings import schema
from searchrelay.types import limits
from searchrelay.types.config import Config, EngineSettings
from tests.settings.helpers import get_secrets, load_settings, write_file

REPO = Path(__file__).parents[2]
PAGE = (REPO / "docs/settings.md").read_text(encoding="utf-8")


def read_table_rows(heading):
    table = PAGE.partition(f"\n| {heading} |")[2].partition("\n\n")[0]
    return [[cell.strip() for cell in line.split("|")[1:]] for line in table.split("\n")[2:]]


def test_every_setting_is_listed_with_its_default():
    listed = {
        name.strip("`"): json.loads(cell.strip("`") or "null")
        for name, cell, *_ in read_table_rows("Setting")
    }
    defaults = json.loads(msgspec.json.encode(Config(engines={"ID": EngineSettings()})))

    def get_default(name):
        value = defaults
        for part in name.split("."):
            value = value[part]
        return value

    assert listed == {name: get_default(name) for name in schema.list_setting_names()}


def test_every_variable_that_source_reads_by_name_is_listed():
    source = "".join(path.read_text(encoding="utf-8") for path in (REPO / "src").rglob("*.py"))
    read = set(re.findall(r"""environ(?:\.get\(|\[)["']([A-Z_]+)["']""", source))
    assert "SSL_CERT_FILE" in read
    assert read <= {
        name for cell, *_ in read_table_rows("Variable") for name in re.findall(r"\w+", cell)
    }


def test_documented_limits_match_constants():
    stated = [int(size) * 1024 for size in re.findall(r"(\d+) KiB", PAGE)]
    assert stated == [limits.CONFIG_BYTES, limits.KEY_FILE_BYTES, limits.KEY_LINE_BYTES]


def test_examples_load(home):
    config, keys = re.findall(r"```\w*\n(.*?)```", PAGE, re.DOTALL)
    write_file(home / "config.toml", config)
    write_file(home / "keys/office", keys)
    assert [each.id for each in load_settings(home).instances[:2]] == ["tavily", "office"]
    assert get_secrets(home, "office") == ["first-key", "second-key"]
