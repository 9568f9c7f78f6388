"""The demo, and the mock server that it shares with tests and benchmarks."""
