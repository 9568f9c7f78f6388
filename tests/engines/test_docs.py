import re

from scripts.engine_tables import PAGE, replace_tables
from searchrelay.demo.mock_server import MockRequest, responses
from searchrelay.engines import ENGINES
from searchrelay.types.results import Source
from tests.engines.helpers import NOW

GUIDE = PAGE.with_name("adding-an-engine.md")


def test_tables_match_registry():
    page = PAGE.read_text("utf-8")
    assert page == replace_tables(page), "run: python scripts/engine_tables.py"
    assert all(page.count(f"| `{name}` |") == 3 for name in ENGINES)


def test_documented_engine_parses_documented_samples():
    guide = {}
    for block in re.findall(r"```python\n(.*?)```", GUIDE.read_text("utf-8"), re.DOTALL):
        exec(block, guide)
    source = Source("https://example.com/", "Title", "Text", "2026-01-05")
    call = MockRequest(engine="acme", method="", path="", headers={}, params={}, json=None, time=0)
    response = responses.build_success_response(guide["VENDOR"].endpoints[0], call, [source])
    assert guide["Acme"]().read_search(response, keyless=False, now=NOW).sources == (source,)
