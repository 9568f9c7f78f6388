"""Reads dsh's YAML files, which may hold `!!js` code and plain-text keys.

The code is never run, and an error names a position in the file but never quotes it.
"""

import re
import warnings
from dataclasses import dataclass
from pathlib import Path

lazy from ruamel.yaml import YAML
lazy from ruamel.yaml.constructor import DuplicateKeyError, SafeConstructor
lazy from ruamel.yaml.reader import ReaderError

from searchrelay.settings.files import read_bounded
from searchrelay.types import limits
from searchrelay.types.errors import RelayError

# YAML allows a tab anywhere but in indentation; the parser allows it almost nowhere.
_INDENT_OR_TAB = re.compile(r"^([ \t]+)(?=[^\s#])|\t", re.MULTILINE)
_HINTS = (
    (re.compile(r"^ *\t"), "Indent with spaces, not tabs"),
    (re.compile(r"[\xa0\u3000\u200b：]"), "Retype the unusual space or colon near there"),
    (re.compile(r"^\s*```"), "Delete the ``` lines that came with a paste"),
)


@dataclass(frozen=True, repr=False)
class TaggedValue:
    """A value with a tag such as `!!js`, which only dsh can evaluate."""

    source: object


def read_yaml(path: Path) -> object:
    """The file as lists, dicts, scalars and `TaggedValue`; None if it is missing or empty."""
    content = read_bounded(path, limits.CONFIG_BYTES) or b""
    return parse_yaml(content.decode("utf-8-sig", "replace"), path)


def parse_yaml(content: str, path: Path) -> object:
    """Like `read_yaml`, for `content`. `path` is used only in error messages."""

    class Constructor(SafeConstructor):
        pass

    Constructor.add_constructor(None, lambda _, node: TaggedValue(node.value))
    # dsh reads a date as plain text.
    Constructor.add_constructor("tag:yaml.org,2002:timestamp", SafeConstructor.construct_yaml_str)
    yaml = YAML(typ="safe", pure=True)
    yaml.Constructor = Constructor
    text = normalize_yaml(content)
    try:
        # The parser's warnings and errors quote the lines around the error.
        with warnings.catch_warnings(action="ignore"):
            return yaml.load(text)
    except ReaderError:
        detail, hint = "contains bytes that are not text", "Save it as UTF-8"
    except DuplicateKeyError as error:
        detail, hint = f"names a field twice{_format_position(error)}", "Delete one of the two"
    except Exception as error:  # bad input also fails the parser's assertions and conversions
        detail, hint = f"is not valid YAML{_format_position(error)}", _suggest_fix(error, text)
    raise RelayError("settings", f"{path} {detail}.", hint=f"{hint}.")


def normalize_yaml(text: str) -> str:
    """The text without what dsh accepts and the parser does not. Positions stay the same."""
    # Undecodable bytes, as in a comment saved as GBK, become "?".
    return _INDENT_OR_TAB.sub(lambda tab: tab[1] or " ", text.encode(errors="replace").decode())


def _format_position(error: Exception) -> str:
    mark = getattr(error, "problem_mark", None)
    return f" (line {mark.line + 1}, column {mark.column + 1})" if mark else ""


def _suggest_fix(error: Exception, text: str) -> str:
    """A hint from the line of the error and the two before it, where the cause may be."""
    mark = getattr(error, "problem_mark", None)
    lines = text.split("\n")[: mark.line + 1][-3:] if mark else []
    uncommented = [line.partition("#")[0] for line in lines]
    hints = (hint for pattern, hint in _HINTS if any(map(pattern.search, uncommented)))
    return next(hints, "Check its indentation and quotes")
