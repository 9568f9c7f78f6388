"""Detects block pages by their markup: challenges, consent pages and script-built shells."""

import re

from selectolax.lexbor import LexborHTMLParser

from searchrelay.extraction.html.block_page_shells import is_script_shell, list_body_blocks
from searchrelay.extraction.html.layout import Block, ElementNode, Layout
from searchrelay.types.errors import BlockReason

# Real pages carry the same vendors' scripts and widgets, so these count only on a short page.
_CHALLENGE_SELECTOR = (
    "#challenge-running, #challenge-error-text, #cf-challenge-running, "
    ".cf-browser-verification, #cf-error-details, #px-captcha, #anubis_challenge, "
    "#sec-if-cpt-container, "
    'form[action*="__cf_chl"], form[action*="validateCaptcha"], '
    'iframe[src*="captcha-delivery.com"], '
    'script[src*="captcha-delivery.com"], iframe[src*="_Incapsula_Resource"]'
)
_CHALLENGE_SCRIPTS = ("_cf_chl_opt", "gokuProps", "secitptpage/verify", "wappoc_appmsgcaptcha")
_CAPTCHA_SELECTOR = '.cf-turnstile, .g-recaptcha, .h-captcha, form[action*="captcha" i]'
_FIELD_SELECTOR = 'textarea, input:not([type="hidden"], [type="submit"], [type="checkbox"])'
_BUTTON_SELECTOR = 'button, input[type="submit"], [role="button"], a[class*="btn"], a.button'
_CONSENT_TOPIC = re.compile(
    r"cookie|\bconsent|personal data|personali[sz]ed|einwillig|tracking|个人信息|隐私", re.I
)
_ACCEPT_LABEL = re.compile(
    r"\b(?:accept|agree|allow all|akzeptier|zustimm|einverstanden|acept|aceit|accett|akkoord)"
    r"|同意|接受",
    re.I,
)
_MAX_CHALLENGE_CHARS = 1500
_MAX_CAPTCHA_CHARS = 300
_MAX_CONSENT_CHARS = 5000
_MIN_CONSENT_SHARE = 0.6


def detect_block_page_markup(tree: LexborHTMLParser, layout: Layout) -> BlockReason | None:
    """Return why this is not the requested page, or None."""
    char_count = sum([len(block.text) for block in layout.blocks])
    if char_count <= _MAX_CHALLENGE_CHARS and _is_challenge(tree, char_count):
        return BlockReason.CHALLENGE
    if is_script_shell(tree, layout, char_count):
        return BlockReason.SCRIPT_SHELL
    if char_count <= _MAX_CONSENT_CHARS and _is_consent_page(tree, layout):
        return BlockReason.CONSENT
    return None if layout.blocks else BlockReason.EMPTY


def _is_challenge(tree: LexborHTMLParser, char_count: int) -> bool:
    if tree.css_first(_CHALLENGE_SELECTOR) or any(map(tree.scripts_contain, _CHALLENGE_SCRIPTS)):
        return True
    # A CAPTCHA with no field to fill in guards the page itself.
    return bool(
        char_count < _MAX_CAPTCHA_CHARS
        and tree.css_first(_CAPTCHA_SELECTOR)
        and not tree.css_first(_FIELD_SELECTOR)
    )


def _is_consent_page(tree: LexborHTMLParser, layout: Layout) -> bool:
    """Whether a consent request with an accept button is all that the page contains."""
    consent_blocks = [
        block
        for block in layout.blocks
        if 2 * block.linked_chars < len(block.text) and _CONSENT_TOPIC.search(block.text)
    ]
    buttons = tree.css(_BUTTON_SELECTOR) if consent_blocks else []
    if not any(
        _ACCEPT_LABEL.search(node.text() or node.attrs.get("value") or "") for node in buttons
    ):
        return False
    dialog = _find_dialog(layout, max(consent_blocks, key=lambda block: len(block.text)))
    inside = layout.blocks[dialog.start : dialog.end]
    inside_set = set(inside)
    if any(
        not (block in inside_set or block.element.heading) for block in list_body_blocks(layout)
    ):
        return False
    consent_chars = sum(len(block.text) for block in consent_blocks if block in inside_set)
    return consent_chars >= _MIN_CONSENT_SHARE * sum(
        len(block.text) - block.linked_chars for block in inside
    )


def _find_dialog(layout: Layout, request: Block) -> ElementNode:
    """Return the innermost element around `request` that also holds an accept button."""
    element = request.element
    while element.parent and not any(
        block is not request and _ACCEPT_LABEL.search(block.text)
        for block in layout.blocks[element.start : element.end]
    ):
        if _CONSENT_TOPIC.search(element.label):
            break
        element = element.parent
    return element
