"""Changes to the tree that a browser, or a well-known inline script, makes before display."""

from collections import defaultdict

from selectolax.lexbor import LexborHTMLParser, LexborNode

_MAX_SEGMENTS = 2000


def insert_streamed_segments(tree: LexborHTMLParser) -> None:
    """Move each hidden segment "S:n" that React streamed to its template "B:n" or "P:n"."""
    slots = {
        (slot.id or "")[2:]: slot
        for slot in tree.tags("template")
        if (slot.id or "").startswith(("B:", "P:"))
    }
    for segment in tree.css('div[hidden][id^="S:"]')[:_MAX_SEGMENTS] if slots else ():
        slot = slots.pop((segment.id or "")[2:], None)
        if slot is None or _is_descendant(slot, segment):
            continue
        if (slot.id or "").startswith("B"):
            _remove_fallback(slot)
        while (child := segment.first_child) is not None:
            slot.insert_before(child, move=True)


def _is_descendant(node: LexborNode, root: LexborNode) -> bool:
    ancestor = node.parent
    while ancestor is not None and ancestor.mem_id != root.mem_id:
        ancestor = ancestor.parent
    return ancestor is not None


def _remove_fallback(slot: LexborNode) -> None:
    """Remove the loading indicator: the nodes between `slot` and its closing comment."""
    fallback = []
    node = slot.next
    while node is not None and node.tag not in ("-comment", "template"):
        fallback.append(node)
        node = node.next
    if node is not None and node.comment_content == "/$":
        for part in fallback:
            slot.insert_child(part, move=True)  # the splitter skips templates


def attach_shadow_roots(tree: LexborHTMLParser) -> None:
    """Replace each host's children by its declarative shadow root, with the slots filled."""
    templates = tree.tags("template")
    while templates:
        template = templates.pop()
        host = template.parent
        if host is None or "shadowrootmode" not in template.attributes:
            continue
        root = next(iter(template.template_fragments()), None)
        if root is None:
            continue
        templates += root.css("template")
        children_by_slot: dict[str, list[LexborNode]] = defaultdict(list)
        for child in list(host.iter(include_text=True)):
            if child.mem_id != template.mem_id:
                children_by_slot[child.attributes.get("slot") or ""].append(child)
                template.insert_child(child, move=True)  # not displayed unless a slot takes it
        for slot in root.css("slot"):
            if assigned := children_by_slot.pop(slot.attributes.get("name") or "", None):
                for fallback in list(slot.iter(include_text=True)):
                    template.insert_child(fallback, move=True)
                for child in assigned:
                    slot.insert_child(child, move=True)
        while (first := root.first_child) is not None:
            template.insert_before(first, move=True)


def restore_protected_emails(tree: LexborHTMLParser) -> None:
    """Restore the text that Cloudflare's e-mail obfuscation replaced."""
    for node in tree.css("[data-cfemail]"):
        if text := decode_protected_email(node.attributes["data-cfemail"] or ""):
            node.replace_with(text)


def decode_protected_email(encoded: str) -> str | None:
    """Decode hexadecimal bytes, of which the first is the XOR key for the others."""
    try:
        key, *data = bytes.fromhex(encoded)
        return bytes(byte ^ key for byte in data).decode()
    except ValueError:
        return None
