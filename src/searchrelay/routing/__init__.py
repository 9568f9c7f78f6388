"""Engine and key selection and hedging. No I/O: it receives a clock, a ledger and a sender."""

from searchrelay.routing.call import RoutedCall, RoutingResult
from searchrelay.routing.key_test import run_key_test
from searchrelay.routing.report import AttemptLog
from searchrelay.routing.route import AttemptContext, Route

__all__ = ["AttemptContext", "AttemptLog", "Route", "RoutedCall", "RoutingResult", "run_key_test"]
