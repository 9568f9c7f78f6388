"""Builders of test pages."""

from searchrelay.extraction.html import read_html

URL = "https://example.com/docs/page.html"

SENTENCES = [
    "The harbour authority opened its new tidal barrier on Monday, after six years of work.",
    "Engineers say that the gates can close in twenty minutes, even in a heavy swell.",
    "Residents of the lower town, flooded twice in a decade, gathered to watch the first test.",
    "The cost, shared between the region and the state, came in slightly under the estimate.",
    "Fishing boats will be warned by radio an hour before each closure, the harbour master said.",
]


def read_body(body, head="", url=URL, **options):
    html = f"<!doctype html><html><head>{head}</head><body>{body}</body></html>"
    return read_html(html, url, **options)


def convert_body(body, **options):
    """Return the Markdown of the whole page, without content selection."""
    return read_body(body, full=True, **options).page.content


def make_paragraphs(count=5):
    return "".join(f"<p>{SENTENCES[n % 5]} {SENTENCES[(n + 2) % 5]}</p>" for n in range(count))


def make_link_items(*names):
    return "".join(f'<li><a href="/{n}">{name}</a></li>' for n, name in enumerate(names))


def wrap_in_site(content):
    """Surround `content` with typical boilerplate, all of which contains the word "Clutter"."""
    menu = make_link_items(
        *(f"Clutter {name}" for name in ("Home", "News", "Sport", "Weather", "Contact"))
    )
    stories = make_link_items(
        *(f"Clutter story {n} that other readers liked this week" for n in range(6))
    )
    return f"""
    <div class="cookie-banner"><p>Clutter: we use cookies to improve your experience.</p>
      <button>Clutter accept</button></div>
    <header class="site-header"><nav><ul>{menu}</ul></nav></header>
    <main>{content}</main>
    <aside class="sidebar"><h3>Clutter popular</h3><ul>{stories}</ul></aside>
    <footer><p>© 2026 Clutter Media. All rights reserved.</p><ul>{menu}</ul></footer>"""
