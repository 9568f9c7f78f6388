"""CPU time and memory of HTML extraction on large pages: `python -m benchmarks.html_scale [NAME]`.

Each page is converted at two sizes, ten times apart, in a process of its own (Linux or macOS).
The text at the end of the page must be in the output.
"""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor

from searchrelay.extraction.html import read_html

SENTENCE = "The gates close in twenty minutes, even in a <b>heavy</b> swell. "
# By name: the page's prefix, and the part that is repeated to fill it.
PAGES = {
    "sections": ("<article>", f"<section><h2>Part</h2><p>{SENTENCE * 4}<pre>a\n b</pre></section>"),
    "Chinese paragraphs": ("", f"<p>{'城市更新是在保留历史记忆的基础上改善生活。' * 5}</p>"),
    "one paragraph": ("<p>", SENTENCE),
    "one table": ("<table>", "<tr><td>2026-01-05<td>Harbour<td>1,024<td>open<td>0.5%</tr>"),
    "one numbered list": ("<ol>", '<li><a href="/item">An item of the list</a> and a remark</li>'),
    "nested elements": ("", "<div>"),
}  # fmt: skip
MEGABYTES = (1, 10)


def measure_page(name: str, megabytes: int) -> str:
    """Return the CPU seconds of the conversion and the peak memory of the process, formatted."""
    prefix, part = PAGES[name]
    count = megabytes * 1_000_000 // len(part.encode())
    html = f"{prefix}{part * count}</table></ol><p>The very end</p>"
    read_html("<p>Loads the weights.</p>", None)
    start = time.process_time()
    content = read_html(html, "https://example.com/").page.content
    seconds = time.process_time() - start
    if "The very end" not in content:
        raise SystemExit(f"The output of page {name!r} lacks its last paragraph.")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return f"{seconds:>10.2f} s{peak / (1e6 if sys.platform == 'darwin' else 1e3):>6.0f} MB"


def main() -> None:
    print(f"{'':<20}" + "".join(f"{f'{size} MB page':>21}" for size in MEGABYTES))
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for name in sys.argv[1:] or PAGES:
            cells = [pool.submit(measure_page, name, size).result() for size in MEGABYTES]
            print(f"{name:<20}{''.join(cells)}", flush=True)


if __name__ == "__main__":
    main()
