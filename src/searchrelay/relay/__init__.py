"""Search and fetch: owns the resources, and joins settings, routing, engines and the reader."""

from searchrelay.relay.facade import Relay, get_runtime

__all__ = ["Relay", "get_runtime"]
