"""Numbers and words in the extracted Markdown that are not in Chromium's `innerText`.

    python -m benchmarks.inner_text CAPTURE [--list]

CAPTURE is the output of `benchmarks.inner_text_capture`. A token that is not in the browser's text
is *collapsed* if most of its line is not there either, as in a closed `details`. Otherwise it is
*merged* if it joins adjacent tokens there, *split* if it is part of one, and else *inserted*. Link
targets, images, formulas, list markers and post headers are not compared.
"""

import argparse
import json
import re
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

from searchrelay.extraction.html import read_html
from tests.support.labelled_pages import DEFAULT_DIRECTORY, load_pages

ADDED_SYNTAX = re.compile(
    r"!\[(?:\\.|[^\]\\])*\]\(\S*\)|\[(?:Embedded \w+|Video|Audio)\b.*?\]\(\S*\)|(?<=\])\(\S*?\)"
    r"|^[ >]*(?:- |\d+\. )*`{3,}\S*$|^[ >]*(?:- (?:\w{1,4}\. )?|\d+\. )+|<br>(?:\d+\. )?"
    r"|^[ >]*(?:#+ |- |\*\*).* · .*$|\[x\]|\(as (?:above|left)\)|\$(?=[^$\n]*[\\^_])[^$\n]+\$",
    re.MULTILINE,
)
EMPHASIS = re.compile(r"[*`\\\xad\u200b]|~~")
# Each CJK character is one token.
TOKEN = re.compile(r"\d+(?:[.,]\d+)*|[\u2e80-\ud7ff]|[^\W\d_\u2e80-\ud7ff]+")
KINDS = ("merged", "split", "inserted", "collapsed")
SHINGLE_TOKENS = 3


def find_differences(markdown: str, browser_text: str) -> Iterator[tuple[str, str, str]]:
    """Yield the kind, the token and its context for each distinct token that differs."""
    browser_tokens = TOKEN.findall(EMPHASIS.sub("", browser_text).casefold())
    seen, concatenated = set(browser_tokens), "".join(browser_tokens)
    boundaries = set(accumulate(map(len, browser_tokens), initial=0))
    for line in EMPHASIS.sub("", ADDED_SYNTAX.sub(" ", markdown)).casefold().split("\n"):
        tokens = TOKEN.findall(line)
        for index, token in enumerate(tokens):
            if token in seen:
                continue
            seen.add(token)
            previous, following = (
                "".join(tokens[index - 1 : index]),
                "".join(tokens[index + 1 :][:1]),
            )
            spans = (match.span() for match in re.finditer(re.escape(token), concatenated))
            if not is_displayed(tokens, concatenated):
                kind = "collapsed"
            elif previous + token + following not in concatenated:
                kind = "inserted"
            else:
                kind = "merged" if any(map(boundaries.issuperset, spans)) else "split"
            yield kind, token, " ".join(tokens[max(0, index - 5) : index + 5])


def is_displayed(tokens: list[str], concatenated: str) -> bool:
    """Whether at least half of the shingles of a line's `tokens` are in the browser's text."""
    starts = range(max(1, len(tokens) - SHINGLE_TOKENS + 1))
    shingles = ["".join(tokens[start : start + SHINGLE_TOKENS]) for start in starts]
    return 2 * sum(shingle in concatenated for shingle in shingles) >= len(shingles)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("capture", type=Path)
    parser.add_argument("--pages", type=Path, default=DEFAULT_DIRECTORY)
    parser.add_argument("--list", action="store_true", help="print each difference")
    arguments = parser.parse_args()
    with arguments.capture.open(encoding="utf-8") as lines:
        browser_texts = {record["id"]: record["text"] for record in map(json.loads, lines)}
    token_counts: Counter[tuple[str, bool]] = Counter()
    page_counts: Counter[tuple[str, bool]] = Counter()
    for page in load_pages(arguments.pages):
        page_id = page.record["id"]
        markdown = read_html(page.html, page.record["url"]).page.content
        differences = list(find_differences(markdown, browser_texts[page_id]))
        keys = [(kind, token[0].isdigit()) for kind, token, _ in differences]
        token_counts.update(keys)
        page_counts.update(set(keys))
        for kind, token, context in differences if arguments.list else ():
            print(page_id, kind, token, repr(context))
    for kind in KINDS:
        for name, is_number in (("numbers", True), ("words", False)):
            key = kind, is_number
            print(f"{kind} {name}: {token_counts[key]} on {page_counts[key]} pages")


if __name__ == "__main__":
    main()
