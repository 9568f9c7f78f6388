"""Results as bounded Markdown for a model."""

from searchrelay.render.catalog import render_catalog
from searchrelay.render.host_search import HOST_FRAME_CHARS, HostSearch, render_host_search
from searchrelay.render.page import PAGE_FRAME_BYTES, render_page
from searchrelay.render.search import UNTRUSTED, render_batch, render_search

__all__ = [
    "HOST_FRAME_CHARS",
    "PAGE_FRAME_BYTES",
    "UNTRUSTED",
    "HostSearch",
    "render_batch",
    "render_catalog",
    "render_host_search",
    "render_page",
    "render_search",
]
