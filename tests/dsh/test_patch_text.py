"""Removing an entry from a patch file as users and dsh write them."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from searchrelay.dsh.install.patch_text import parse_entries, remove_field
from searchrelay.dsh.install.routing import overrides_plugin
from searchrelay.types.errors import RelayError

WEB = "- id: web\n  config:\n    searchProvider: sousuo\n    fetchProvider: http\n"
OTHER = "- id: other\n  config: !!js process.env.X ?? 'y'  # mine\n"
BLOCKS = [f"- id: a\n  config: {head}\n    x\n" for head in ("!!js |", "!!js >-", "|+")]
COMMENTED = [f"{WEB}    # after\n", WEB.replace("config:\n", "config:\n      # inside\n")]

CASES = {
    "first": (WEB + OTHER, OTHER),
    "last": (OTHER + WEB, OTHER),
    "no final newline": (OTHER + WEB.rstrip(), OTHER),
    "alone": (f"# top\n{WEB}# bottom\n", "# top\n[]\n# bottom\n"),
    "twice": (WEB + WEB, "[]\n"),
    "comments around": (f"# a\n\n{WEB}\n# b - c\n{OTHER}", f"# a\n\n\n# b - c\n{OTHER}"),
    "comment inside": (f"- id: web\n  # why\n  config: {{}}\n{OTHER}", f"  # why\n{OTHER}"),
    "comment after": (f"- id: web\n  config: {{}} # why\n{OTHER}", f" # why\n{OTHER}"),
    "dash on its own": (f"-\n  id: 'web'\n  config: {{}}\n{OTHER}", OTHER),
    "as dsh's switch writes it": (
        '- id: web\n  name: "@deepseek-ai/dsh-web"\n  config:\n    searchProvider: a\n',
        "[]\n",
    ),
    "code": (f"- config: !!js |\n    ({{a: 1}})\n\n  id: web\n{OTHER}", OTHER),
    "block text last": (f"- id: web\n  config: !!js >\n    ({{}})\n\n{OTHER}", f"\n{OTHER}"),
    "comments that would join the code above": (
        "- id: a\n  disabled: !!js |\n    false\n- id: web\n  config:\n    # why\n    a: b\n",
        "- id: a\n  disabled: !!js |\n    false\n#\n    # why\n",
    ),
    "comments that would join the keys above": (
        f"- id: a\n  keys: |-\n    one\n{WEB}    # fetchProvider: a\n{OTHER}",
        f"- id: a\n  keys: |-\n    one\n#\n    # fetchProvider: a\n{OTHER}",
    ),
    "empty config": (f"- id: web\n  config:\n# b\n{OTHER}", f"# b\n{OTHER}"),
    "fetch left unset": ("- {id: web, config: {searchProvider: searchrelay}}\n", "[]\n"),
    "indented": ("---\n  - id: a\n  - id: web\n    config: {}\n...\n", "---\n  - id: a\n...\n"),
    "flow": ("[{id: web, config: {}}, {id: a}]", "[{id: a}]"),
    "flow, last": ("[{id: a}, {id: web, config: {}}]\n", "[{id: a}, ]\n"),
    "JSON": ('[\n  {\n    "id": "web",\n    "config": {}\n  },\n  {}\n]\n', "[\n  {}\n]\n"),
    "other fields stay": (f"{WEB}  disabled: true\n", "- id: web\n  disabled: true\n"),
    "other fields, flow": ("- {id: web, config: {}, disabled: no}", "- {id: web, disabled: no}"),
    "an alias": (
        "- {id: a, config: &c {}}\n- id: web\n  config: *c\n",
        "- {id: a, config: &c {}}\n",
    ),
    "tabs": (f"- id: web\t\n  config:\t{{}}\n{OTHER}", OTHER),
    "wide characters": (f"# 🌊 潮汐\n{WEB}{OTHER}", f"# 🌊 潮汐\n{OTHER}"),
    "a comment saved as GBK": (f"# \udcb3\udcb1\n{WEB}", "# \udcb3\udcb1\n[]\n"),
}
UNTOUCHED = [
    "[]\n",
    "# - id: web\n#   config: {}\n[]\n",
    "- id: web-search-free\n  config: {id: web}\n",
    "- id: web\n  disabled: false\n",
    "- id: web\n  config: {searchProvider: searchrelay, fetchProvider: http}\n",
    "- id: a\n  config: |\n    - id: web\n      config: {}\n",
]


def remove_override(text):
    return remove_field(text, Path("cordis.patch.yml"), "config", overrides_plugin)


@pytest.mark.parametrize("bom", ["", "\ufeff"], ids=["", "BOM"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"], ids=["LF", "CRLF"])
@pytest.mark.parametrize("case", CASES)
def test_only_entry_is_removed(case, newline, bom):
    before, after = (bom + text.replace("\n", newline) for text in CASES[case])
    assert remove_override(before) == after


@pytest.mark.parametrize("text", UNTOUCHED)
def test_entry_that_does_not_override_is_unchanged(text):
    assert remove_override(text) == text


@given(st.lists(st.sampled_from([WEB, OTHER, "# - id: web\n", "\n", "- {id: b}\n"]), max_size=8))
def test_removal_preserves_other_entries_in_any_order(fragments):
    fragments.append(OTHER)
    assert remove_override("".join(fragments)) == "".join(
        fragment for fragment in fragments if fragment != WEB
    )


@given(st.lists(st.sampled_from([*BLOCKS, *COMMENTED, WEB, "\n"]), max_size=6))
def test_removal_preserves_other_entries_values(fragments):
    text, path = "".join([OTHER, *fragments]), Path("cordis.patch.yml")
    others = [entry for entry in parse_entries(text, path) if entry["id"] != "web"]
    assert parse_entries(remove_override(text), path) == others


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("- {id: web, config: &c {}}\n- {id: a, config: *c}\n", "cannot be removed safely"),
        ("- id: web\n config: secret-key\n", "line 2"),
        ("id: web\n", "must be a list"),
        ("# nothing\n", "must be a list"),
    ],
)
def test_uneditable_file_error_names_cause(text, cause):
    with pytest.raises(RelayError, match=cause) as failure:
        remove_override(text)
    assert "secret" not in str(failure.value)
