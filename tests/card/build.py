"""Bundles the card's modules into client.js with esbuild: `python -m tests.card.build`.

dsh loads one classic script per plugin, and `dsh plugin add` runs no build, so client.js is
committed. test_source.py checks that it is current.
"""

import subprocess

from tests.dsh import tools

ESBUILD = "0.28.2"
BUNDLE = tools.ROOT / "src/searchrelay/dsh/bundle"
CLIENT_SCRIPT = BUNDLE / "client.js"

# An exception while a plugin loads would replace dsh's whole page with an error.
_TEMPLATE = """\
// Generated from card/ by `python -m tests.card.build`. Do not edit.
window.__ModuleLoader__.load({
  id: "searchrelay",
  factory(require) {
    const module = {};
    try {
      (() => {"use strict";%s})();
      return module.exports;
    } catch (error) {
      console.error("searchrelay: the settings card could not load", error);
      return { apply() {} };
    }
  },
});
"""


def build_client_script() -> str:
    options = (
        "--bundle --minify --format=cjs --packages=external --charset=utf8 --loader:.css=text "
        "--supported:template-literal=false"  # keeps the embedded CSS on one line
    )
    esbuild = tools.install_npm_package(f"esbuild@{ESBUILD}") / "esbuild"
    script = subprocess.check_output(
        [esbuild, *options.split(), "card/main.js"], cwd=BUNDLE, env={"PATH": tools.NODE.parent}
    )
    return _TEMPLATE % script.decode().strip()


if __name__ == "__main__":
    CLIENT_SCRIPT.write_text(build_client_script(), encoding="utf-8", newline="\n")
