"""Detects script-built pages, whose HTML holds a frame for content that a script loads."""

import re
from collections.abc import Iterable

from selectolax.lexbor import LexborHTMLParser

from searchrelay.extraction.html.layout import CODE, FORMULA, Block, ElementNode, Layout
from searchrelay.extraction.html.scoring.statistics import MIN_PROSE_SIZE

_MOUNT_IDS = frozenset({
    "root", "app", "__next", "__nuxt", "___gatsby", "q-app", "react-root", "svelte", "swagger-ui",
})  # fmt: skip
_MOUNT_SELECTOR = "app-root, redoc, router-view, [ng-view], [ui-view], main:not(:has(img, video))"
_SKELETON_SELECTOR = '[class*="skeleton" i], [class*="spinner" i], [aria-busy="true"]'
_SCRIPT_SELECTOR = 'script:not([type$="json"])'
# Few pages need these patterns, so they are compiled on first use.
_LOADING_TEXT = (
    r"(?i)\W*(?:loading(?: [\w ]{1,40}(?=…|\.\.\.))?|please wait|redirecting"
    r"|wird geladen|chargement(?: en cours)?|cargando|carregando|загрузка|読み込み中|로딩 ?중"
    r"|(?:页面|数据|内容|正在)?(?:努力|拼命)?(?:加载|载入|跳转)中?|请稍[候后等])"
    r"(?:[\s,，]*(?:please wait|请稍[候后等]))?\W*"
)
_SCRIPTS_REQUIRED = (
    r"(?i)(?:enable|turn on|activate|without|(?:site|page|app|application) (?:requires|needs)"
    r"|启用|开启|打开|支持).{0,20}(?:javascript|\bjs\b)"
    r"|javascript.{0,20}(?:enabled|required|disabled|not available|turned off)"
    r"|your browser is (?:out of date|outdated|not supported)|浏览器版本过低"
)
_SCRIPTS_TOPIC = r"(?i)script|\bjs\b|browser|浏览器"
_TEMPLATE_EXPRESSION = r"\{\{[^{}]{1,200}\}\}"
_LEGAL_TEXT = r"(?i)©|copyright (?:\(c\) )?\d{4}|all rights reserved|版权所有|ICP[备证]"
_BOILERPLATE_LABEL = re.compile(
    r"^(?:nav|header|footer|aside)\b"
    r"| (?:(?:site|main|global|page|top)[-_]?)?(?:nav|navbar|navigation|menu|header|footer)(?: |$)"
    r"|^div.*(?:cookie|consent)[-_]?(?:banner|bar|notice|consent)",
    re.IGNORECASE,
)
_MAX_MOUNT_COUNT = 3
_MAX_SHORT_PAGE_CHARS = 1500
_MAX_BOILERPLATE_PROSE_CHARS = 1000
_MAX_SHELL_PROSE_CHARS = 2000
_MAX_MESSAGE_CHARS = 300
_MAX_CHARS_BESIDE_PLACEHOLDER = 40
_MAX_CHARS_BESIDE_LOADING_TEXT = 200
_MIN_TEMPLATE_SHARE = 0.4


def is_script_shell(tree: LexborHTMLParser, layout: Layout, char_count: int) -> bool:
    """Whether the page has scripts and no content. `char_count` is the length of all its text."""
    if count_prose_chars(layout.blocks) > _MAX_SHELL_PROSE_CHARS or not has_scripts(tree):
        return False
    is_unmounted = _has_empty_mount(tree)
    # Menus can make a shell long, but then its mount element is empty.
    if char_count > _MAX_SHORT_PAGE_CHARS and not is_unmounted:
        return False
    body_blocks = list_body_blocks(layout)
    placeholders = [
        block for block in layout.blocks if not block.element.hidden and _is_placeholder(block)
    ]
    content = [block for block in body_blocks if not _is_placeholder(block)]
    if not any(block.text and block.element.tag != "iframe" for block in content):
        return is_unmounted or not content or bool(placeholders)
    template_chars = sum(len(block.text) for block in content if _has_template_expression(block))
    if template_chars > _MIN_TEMPLATE_SHARE * sum(len(block.text) for block in content):
        return True
    unlinked_chars = sum(
        len(block.text) - block.linked_chars for block in content if not block.element.heading
    )
    if not unlinked_chars:
        return (
            is_unmounted
            or any(block.element.tag != "noscript" for block in placeholders)
            or bool(tree.css_first(_SKELETON_SELECTOR))
        )
    if unlinked_chars <= _MAX_CHARS_BESIDE_PLACEHOLDER and is_unmounted and placeholders:
        return True
    # Hidden prose is streamed content, which replaces the loading text.
    if any(block.element.hidden and len(block.text) > MIN_PROSE_SIZE for block in content):
        return False
    return unlinked_chars <= _MAX_CHARS_BESIDE_LOADING_TEXT and any(
        not block.element.hidden and _is_loading_text(block) for block in body_blocks
    )


def has_unloaded_content(tree: LexborHTMLParser, layout: Layout) -> bool:
    """Whether a page that is no shell still shows a placeholder for content from a script."""
    return has_scripts(tree) and (
        _has_empty_mount(tree)
        or any(
            not block.element.hidden
            and (_is_loading_text(block) or _has_template_expression(block))
            for block in list_body_blocks(layout)
        )
    )


def has_scripts(tree: LexborHTMLParser) -> bool:
    return tree.css_first(_SCRIPT_SELECTOR) is not None


def list_body_blocks(layout: Layout) -> list[Block]:
    """Return the blocks outside menus, headers, footers, consent banners and copyright lines."""
    boilerplate: set[ElementNode | None] = set()
    for element in layout.elements:
        if element.parent in boilerplate or _BOILERPLATE_LABEL.search(element.label):
            boilerplate.add(element)
    # An unclosed <header> can hold the whole page.
    boilerplate_blocks = (block for block in layout.blocks if block.element in boilerplate)
    if count_prose_chars(boilerplate_blocks) > _MAX_BOILERPLATE_PROSE_CHARS:
        boilerplate.clear()
    return [
        block
        for block in layout.blocks
        if block.element not in boilerplate
        and not (len(block.text) < _MAX_MESSAGE_CHARS and re.search(_LEGAL_TEXT, block.text))
    ]


def count_prose_chars(blocks: Iterable[Block]) -> int:
    """Count the characters of the blocks that have a sentence or more of unlinked text."""
    return sum([size for b in blocks if (size := len(b.text) - b.linked_chars) > MIN_PROSE_SIZE])


def _has_empty_mount(tree: LexborHTMLParser) -> bool:
    # A selector for each id would be tested on every element.
    mounts = [node for node in tree.css("[id]") if node.id in _MOUNT_IDS]
    mounts += tree.css(_MOUNT_SELECTOR)
    texts = (node.text().strip() for node in mounts[:_MAX_MOUNT_COUNT])
    return bool(mounts) and all(
        not text or (len(text) < _MAX_MESSAGE_CHARS and re.fullmatch(_LOADING_TEXT, text))
        for text in texts
    )


def _is_placeholder(block: Block) -> bool:
    """Whether a block only says to wait, or to enable scripts."""
    pattern = _SCRIPTS_TOPIC if block.element.tag == "noscript" else _SCRIPTS_REQUIRED
    return _is_loading_text(block) or (
        len(block.text) < _MAX_MESSAGE_CHARS and bool(re.search(pattern, block.text))
    )


def _is_loading_text(block: Block) -> bool:
    # "Loading" can also be the text of a link or a line of program output.
    return (
        len(block.text) < _MAX_MESSAGE_CHARS
        and not block.linked_chars
        and block.language is None
        and bool(re.fullmatch(_LOADING_TEXT, block.text))
    )


def _has_template_expression(block: Block) -> bool:
    return "{{" in block.text and any(
        not marks & (CODE | FORMULA) and re.search(_TEMPLATE_EXPRESSION, text)
        for text, marks, _ in block.runs
    )
