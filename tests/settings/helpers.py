import pytest

from searchrelay.settings import AppPaths, ConfigLoader
from searchrelay.types.errors import RelayError

KEY = "tvly-Planted0Secret1Key2abcdef"


def write_file(path, content, mode=0o600):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    path.chmod(mode)
    return path


def load_settings(home, environ=None):
    return ConfigLoader(AppPaths.from_home(home), environ or {}).get_current()


def get_secrets(home, engine="tavily", environ=None):
    return [key.secret for key in load_settings(home, environ).get_instance(engine).keys]


def get_error_message(call, *args, kind="settings"):
    """Return the message that `call` raises, asserting that no chained error contains `KEY`."""
    with pytest.raises(RelayError) as caught:
        call(*args)
    assert caught.value.kind == kind
    error = caught.value
    while error:
        assert "secret1" not in f"{error} {error!r}".lower()
        error = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
    return caught.value.message
