"""Word processor, presentation, spreadsheet and EPUB files."""

import re

FILE_LABEL = "office file"
OFFICE_MEDIA_TYPES = (
    "application/msword",
    "application/vnd.ms-excel",
    "application/vnd.ms-powerpoint",
    "application/vnd.ms-word",
    "application/vnd.openxmlformats-officedocument.",
    "application/vnd.oasis.opendocument.",
    "application/epub+zip",
    "application/rtf",
)

_OFFICE_URL = re.compile(r"[^?#]*\.(?:(?:doc|xls|ppt)[xm]?|od[tsp]|epub)(?:[?#]|\Z)", re.IGNORECASE)


def has_office_extension(url: str) -> bool:
    return bool(_OFFICE_URL.match(url))
