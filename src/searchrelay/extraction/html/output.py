"""Assembly of Markdown blocks, with the markers and indentation of their containers."""

from searchrelay.extraction.html.nesting import ContainerPath


class MarkdownBuffer:
    """Markdown under construction. Each `add_` method returns the offset of the added line."""

    def __init__(self) -> None:
        self._parts: list[str] = []
        self._length = 0
        self._path: ContainerPath = ()
        self._indent = ""
        self._is_item_start = False  # whether the last block is the first paragraph of an item

    def add_block(self, path: ContainerPath, text: str, is_paragraph: bool = True) -> int:
        """Add a block inside the containers of `path`."""
        if not (path or self._path):
            return self._append_text("\n\n", text)
        shared_count, prefix = 0, ""
        for previous in self._path:
            if shared_count == len(path) or previous is not path[shared_count]:
                break
            shared_count += 1
            prefix += previous.indent
        separator = "\n" if self._is_tight(path, shared_count) else f"\n{prefix.rstrip()}\n"
        self._path, self._indent = path, prefix
        label = ""
        for container in path[shared_count:]:
            if label:  # no block can start on a line after text
                prefix = f"{prefix}{label.rstrip()}\n{self._indent.rstrip()}\n{self._indent}"
            prefix += container.marker
            self._indent += container.indent
            label = container.label
        if label:
            text = label + text if is_paragraph else f"{label.rstrip()}\n\n{text}"
        self._is_item_start = is_paragraph and len(path) > shared_count
        if "\n" in text and (indent := self._indent):
            first, *remainder = text.split("\n")
            text = "\n".join(
                [first, *(indent + line if line else indent.rstrip() for line in remainder)]
            )
        return self._append_text(separator, prefix + text)

    def add_line(self, line: str) -> int:
        """Add a line to the last block."""
        return self._append_text("\n", self._indent + line)

    def get_text(self) -> str:
        return "".join(self._parts)

    def _is_tight(self, path: ContainerPath, shared_count: int) -> bool:
        """Whether `path` starts an item that needs no blank line before it."""
        if shared_count == len(path) or (item := path[shared_count]).group is None:
            return False
        if shared_count < len(self._path):
            previous = self._path[shared_count]
            return previous.group is item.group or (previous.is_term and item.is_term)
        # Only these markers can interrupt a paragraph.
        is_sublist = shared_count > 0 and path[shared_count - 1].group is not None
        return is_sublist and self._is_item_start and item.marker in ("- ", "1. ")

    def _append_text(self, separator: str, text: str) -> int:
        if self._parts:
            self._parts.append(separator)
            self._length += len(separator)
        offset = self._length
        self._parts.append(text)
        self._length += len(text)
        return offset
