import functools
import inspect

from searchrelay import RelayError
from tests.support import simulation

OK = (0.5, "hits")
EMPTY = (0.5, "")
HANGS = (simulation.HANG, None)


def make_error(kind, **details):
    return 0.1, RelayError(kind, f"the vendor says {kind}", **details)


def make_mock_vendor(**responses):
    """Responses by engine ("a") or by key ("a2"); a list is consumed, repeating its last item.

    Anything not named answers. Assign `.responses` to change them.
    """

    def vendor(engine, number):
        response = vendor.responses.get(f"{engine}{number}", vendor.responses.get(engine, OK))
        if isinstance(response, list):
            return response.pop(0) if len(response) > 1 else response[0]
        return response

    vendor.responses = responses
    return vendor


def use_virtual_time(test):
    """Run an async test on virtual time."""

    @functools.wraps(test)
    def run(*args, **kwargs):
        simulation.run_virtual(test(*args, **kwargs))

    del run.__wrapped__
    run.__signature__ = inspect.signature(test)
    return run
