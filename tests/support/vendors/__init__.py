"""Mock vendors, each in a file named after its engine. All content is made up."""

from importlib import import_module

from searchrelay.demo.mock_server import MockServer, exa, tavily
from searchrelay.engines import ENGINES

_DEMO_VENDORS = {"exa": exa, "tavily": tavily}


def load_mock_vendor(engine):
    return (_DEMO_VENDORS.get(engine) or import_module(f"{__name__}.{engine}")).VENDOR


def make_mock_server(*, record=True):
    """A mock server for every engine. Use it in a `with` block."""
    return MockServer({engine: load_mock_vendor(engine) for engine in ENGINES}, record=record)
