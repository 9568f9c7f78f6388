"""Content that a page loads on scroll, or by a timer of more than 10 s."""

import re

import pytest

from searchrelay.fetchers.browser import settling, waiting
from tests.fetchers.browser.helpers import PARAGRAPH, build_app

pytestmark = pytest.mark.asyncio(loop_scope="module")

SCROLL_NOTICE = "The page may show more on further scrolling. Its first part was read."
PRELUDE = """
show(PARAGRAPH);
root.style.paddingTop = "600px";
const addBox = (style, parent = document.body) =>
  parent.appendChild(Object.assign(document.createElement("div"), {style}));
const watch = (element, callback) =>
  new IntersectionObserver((entries) => callback(entries[0].isIntersecting)).observe(element);
const loadData = async () => (await fetch("/data")).text();
const isAtEnd = () => scrollY + innerHeight >= document.documentElement.scrollHeight - 5;
"""
FEED = """
let count = 0, isLoading = false;
async function loadItem() {
  if (isLoading || count >= %d) return;
  isLoading = true;
  show(`${await loadData()}, which is item ${++count}.`);
  root.lastChild.style.height = "%dpx";
  isLoading = false;
}
"""
VIRTUALIZED_LIST = """
const count = %d, pane = addBox("height: 300px; overflow: auto");
const rows = addBox(`height: ${count * 30}px`, pane);
pane.onscroll = () => {
  const first = Math.floor(pane.scrollTop / 30), length = Math.min(pane.clientHeight / 30, count);
  rows.innerHTML = Array.from({length}, (_, index) => `<div>Row ${first + index}</div>`).join("");
};
new ResizeObserver(pane.onscroll).observe(pane);
"""
FEED_TRIGGERS = {
    "sentinel": 'watch(addBox(""), (isVisible) => isVisible && loadItem())',
    "listener": 'addEventListener("scroll", () => isAtEnd() && loadItem())',
}


@pytest.fixture
def render_script(site, render_page):
    site.add_resource("/data", "Result 42", 200, "text/plain")
    return lambda script: render_page(site.add_resource("/", build_app(PRELUDE + script)))


@pytest.mark.parametrize(
    "script",
    [
        """const [, box] = [1, 2, 3].map(() => addBox("height: 9000px"));
        watch(box, async (isVisible) => box.append(isVisible ? await loadData() : ""))""",
        """const box = addBox(""); addBox("height: 9000px");
        watch(box, (isVisible) => { box.innerText = isVisible ? "Result 42" : "" })""",
        """const [, box] = [9000, 50, 9000].map((height) => addBox(`height: ${height}px`));
        onscroll = () => {
          const {top, bottom} = box.getBoundingClientRect();
          if (top < innerHeight && bottom > 0) box.innerText = "Result 42";
        }""",
        """const pane = addBox("height: 300px; overflow: auto");
        const box = addBox("height: 5000px", pane);
        pane.onscroll = () => { if (pane.scrollTop > 4000) box.innerText = "Result 42" }""",
        """const box = addBox("margin-top: 9000px; height: 9px");
        setTimeout(() => watch(box, (isVisible) => isVisible && box.append("Result 42")), 300)""",
        "setTimeout(async () => show(await loadData()), 45000)",
        """const id = setTimeout(show, 30000, "Timed out");
        setTimeout(() => (clearTimeout(id), show("Result 42")), 15000)""",
        """show("Result 42"); setTimeout(() => { location.href = "/logout" }, 30000);
        setTimeout(show, 900000, "Session expired")""",
    ],
    ids=[
        *("observer", "removed out of view", "position", "nested container", "late observer"),
        *("slow timer", "cleared slow timer", "slow navigation"),
    ],
)
async def test_deferred_content_is_read_once(render_script, script):
    page = await render_script(script)
    assert (page.content.strip(), page.notices) == (f"{PARAGRAPH.strip()}\n\nResult 42", ())


@pytest.mark.parametrize("item_height", [20, 3000])
@pytest.mark.parametrize("trigger", FEED_TRIGGERS)
async def test_finite_feed_is_read_to_its_end(render_script, trigger, item_height):
    page = await render_script(FEED % (4, item_height) + FEED_TRIGGERS[trigger])
    assert (re.findall(r"item (\d+)", page.content), page.notices) == (list("1234"), ())


@pytest.mark.parametrize("trigger", FEED_TRIGGERS)
async def test_endless_feed_is_bounded_with_a_notice(site, render_script, monkeypatch, trigger):
    monkeypatch.setattr(settling, "MAX_SCROLL_LOADS", 3)
    page = await render_script(FEED % (1000, 3000) + FEED_TRIGGERS[trigger])
    assert page.notices == (SCROLL_NOTICE,)
    assert 3 <= site.targets.count("/data") <= 6


@pytest.mark.parametrize(("row_count", "is_complete"), [(200, True), (2000, False)])
async def test_virtualized_list_is_expanded_up_to_the_limit(
    render_script, monkeypatch, row_count, is_complete
):
    monkeypatch.setattr(waiting, "MAX_WINDOW_HEIGHT", 9000)
    page = await render_script(VIRTUALIZED_LIST % row_count)
    assert re.findall(r"Row (\d+)", page.content) == list(map(str, range(min(row_count, 300))))
    assert page.notices == (() if is_complete else (SCROLL_NOTICE,))


async def test_virtualized_list_is_detected_when_scroll_events_are_late(render_script):
    delay_events = """
    addEventListener("scroll", (event) => {
      if (!event.isTrusted) return;
      event.stopPropagation();
      setTimeout(pane.onscroll, 400);
    }, true)"""
    page = await render_script(VIRTUALIZED_LIST % 200 + delay_events)
    assert re.findall(r"Row (\d+)", page.content) == list(map(str, range(200)))


async def test_appended_article_does_not_replace_url_and_title(site, render_script):
    page = await render_script("""
    const buildArticle = (title) => `<article><h1>${title}</h1><p>${PARAGRAPH}</p></article>`;
    root.innerHTML = buildArticle(document.title = "Tides");
    const box = addBox("margin-top: 9000px");
    watch(box, (isVisible) => {
      if (!isVisible) return;
      box.innerHTML = buildArticle(document.title = "Winds");
      history.replaceState(null, "", "/winds");
    })""")
    assert (page.url, page.title) == (f"{site.url}/", "Tides")


async def test_content_that_a_slow_timer_removes_is_kept(render_script):
    page = await render_script('setTimeout(() => { root.innerText = "Session expired" }, 30000)')
    assert page.content.strip() == PARAGRAPH.strip()
    assert page.notices == ("A timer later replaces this content with a shorter text.",)


async def test_series_of_slow_timers_has_a_notice(render_script):
    page = await render_script("(function add() { show(PARAGRAPH); setTimeout(add, 20000) })()")
    assert page.notices == ("The page was still loading or changing when it was read.",)
