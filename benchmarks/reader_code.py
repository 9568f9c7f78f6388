"""Whether a page's code blocks are intact in the Markdown. Shares no code with the extractor."""

from textwrap import dedent
from types import ModuleType

import lxml.html

from tests.support.labelled_pages import LabelledPage

CodeLines = tuple[str, ...]


def find_code_blocks(page: LabelledPage, scorer: ModuleType) -> list[CodeLines]:
    """Return each `pre` of several lines whose words are in the page's reference text."""
    reference = scorer.words(page.record["reference"] or "")
    code_blocks = []
    parser = lxml.html.HTMLParser(encoding="utf-8")
    for pre in lxml.html.fromstring(page.html.encode(), parser=parser).iter("pre"):
        for line_break in pre.iter("br"):
            line_break.tail = f"\n{line_break.tail or ''}"
        text = pre.text_content()
        if len(_normalize_lines(text)) > 1 and scorer.found([text], reference) == [True]:
            code_blocks.append(_normalize_lines(text))
    return code_blocks


def measure_intact_share(expected: list[CodeLines], markdown: str, scorer: ModuleType) -> float:
    """Return the share of code blocks that are fenced, with the same lines and indentation."""
    fenced = set()
    fence, quoted, lines = "", 0, []
    for line in markdown.split("\n"):
        match = scorer.FENCE.fullmatch(line)
        if not fence:
            if match:
                fence, quoted, lines = match[1], line[: match.start(1)].rfind(">") + 1, []
        elif match and match[1].startswith(fence) and not match[2].strip():
            fenced.add(_normalize_lines("\n".join(lines)))
            fence = ""
        else:
            lines.append(line[quoted:])
    return sum(lines in fenced for lines in expected) / len(expected)


def _normalize_lines(text: str) -> CodeLines:
    trimmed = "\n".join(line.rstrip() for line in text.replace("\xa0", " ").splitlines())
    return tuple(dedent(trimmed).strip("\n").split("\n"))
