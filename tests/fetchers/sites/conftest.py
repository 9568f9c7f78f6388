import json

import pytest


@pytest.fixture
def add_json(site):
    """Publish a JSON response at a URL of the `site` proxy."""

    def add_json(url, content, status=200, headers=None):
        site.add_resource(url, json.dumps(content), status, "application/json", headers or {})

    return add_json
