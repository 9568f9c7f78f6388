"""Escaping that keeps text from being parsed as Markdown, with one function per context."""

import re
from urllib.parse import quote

# The leading character class lets the regex engine skip ahead; the branches then decide.
_INLINE_MARKUP = re.compile(
    r"""[*`_~<&(\\](?:
        (?<=[*`])
      | (?<=_)(?<![^\W_]_)                   # after a letter or digit it cannot open emphasis
      | (?<=~)(?:(?=~)|(?<=~~)|(?<=\A~)|\Z)
      | (?<=<)(?=[^\s\d=]|\d+[^\s<>@]{0,64}@|\Z)
      | (?<=&)(?=\#?\w+;)
      | (?<=\]\()                            # the parenthesis of an inline link
      | (?<=\\)(?![^\W_])
    )""",
    re.VERBOSE,
)
_CLOSING_HASHES = re.compile(r"(?<![^ ])#+\Z")
_BLOCK_MARKER = re.compile(r"(?=#{1,6}(?: |$)|>|[-+](?: |$)|[-=:| ]+$)|\d{1,9}(?=[.)](?: |$))")
_LABEL_ESCAPES = str.maketrans({character: f"\\{character}" for character in "\\[]`"})
# Characters that would end a link target or a table cell, or start an entity.
_TARGET_MARKUP = re.compile(r"[\s()<>\\`\"|&](?:(?<!&)|(?=#?\w+;))")
_TEX_MARKUP = re.compile(r"<(?=[^\s=])|\](?=[(:])")
_BACKTICKS = re.compile(r"`+")
_TAG_START = re.compile(r"(?<!\\)(\\*+)<(?=[A-Za-z/!?]|[^\s<@]{1,64}@)")
# `List<String>` stays unescaped, unless the argument is the name of an HTML element.
_TYPE_ARGUMENT = re.compile(r"(?<=\w)<([A-Za-z]\w{0,60})(?:, ?\w+)*[<>]")
_ELEMENT_NAMES = (
    "a abbr acronym address applet area article aside audio b base basefont bdi bdo big blink "
    "blockquote body br button canvas caption center cite code col colgroup data datalist dd del "
    "details dfn dialog dir div dl dt em embed fieldset figcaption figure font footer form frame "
    "frameset h1 h2 h3 h4 h5 h6 head header hgroup hr html i iframe image img input ins kbd label "
    "legend li link listing main map mark marquee math menu meta meter nav nobr noembed noframes "
    "noscript object ol optgroup option output p picture plaintext pre progress q rb rp rt rtc "
    "ruby s samp script search section select slot small source span strike strong style sub "
    "summary sup svg table tbody td template textarea tfoot th thead time title tr track tt u ul "
    "var video wbr xmp"
)
_ELEMENTS = frozenset(_ELEMENT_NAMES.split())


def escape_text(text: str, *, starts_line: bool = False, in_link: bool = False) -> str:
    """Escape one line so that a Markdown parser returns exactly `text`."""
    # A search for one character is several times faster than the regular expression.
    has_bracket = "]" in text
    if (
        has_bracket or "*" in text or "_" in text or "`" in text
        or "&" in text or "<" in text or "~" in text or "\\" in text
    ):  # fmt: skip
        text = _INLINE_MARKUP.sub(_prefix_backslash, text)
    if in_link:
        return text.replace("[", "\\[").replace("]", "\\]")
    if not starts_line and text.endswith("#"):  # it would close a heading
        text = _CLOSING_HASHES.sub(_prefix_backslash, text)
    if has_bracket:
        text = text.replace("]:", "]\\:")  # it could be a link definition
    if starts_line and (match := _BLOCK_MARKER.match(text)):
        return f"{match[0]}\\{text[match.end() :]}"
    return text


def escape_plain_text(text: str) -> str:
    """Escape only links, images, link definitions and HTML tags, in text of any number of lines.

    For text that is shown as received, where escaping emphasis would only add noise.
    """
    return _escape_tags(text.replace("](", "]\\(").replace("]:", "]\\:"))


def escape_link_label(text: str) -> str:
    """Escape plain text for the brackets of a link."""
    return _escape_tags(text.translate(_LABEL_ESCAPES))


def escape_link_target(url: str) -> str:
    """Percent-encode `url` for the parentheses of a link."""
    return _TARGET_MARKUP.sub(lambda match: quote(match[0]), url)


def escape_tex(tex: str) -> str:
    """Break up links and HTML tags in a formula with spaces, which TeX ignores."""
    return _TEX_MARKUP.sub(r"\g<0> ", tex).replace("`", "‘")


def format_code_span(code: str) -> str:
    """Return one line of `code` between backticks that it cannot close."""
    if "`" not in code:
        return f"`{code}`"
    delimiter = "`" * (_measure_backticks(code) + 1)
    return f"{delimiter} {code} {delimiter}"


def format_code_block(code: str, language: str = "") -> str:
    """Return `code` between fences that it cannot close."""
    fence = "`" * max(3, _measure_backticks(code) + 1)
    return f"{fence}{language}\n{code}\n{fence}"


def _measure_backticks(code: str) -> int:
    return max(map(len, _BACKTICKS.findall(code)), default=0)


def _prefix_backslash(match: re.Match[str]) -> str:
    return "\\" + match[0]


def _escape_tags(text: str) -> str:
    def escape_match(match: re.Match[str]) -> str:
        argument = _TYPE_ARGUMENT.match(text, match.start())
        if argument and argument[1].lower() not in _ELEMENTS:
            return match[0]
        # An odd number of backslashes already escapes the bracket.
        return match[0] if len(match[1]) % 2 else f"{match[1]}\\<"

    return _TAG_START.sub(escape_match, text) if "<" in text else text
