"""The host's limits on a tool call."""

# dsh times out at 60 and 30 s, and then replaces our error with a generic one. Its timer also
# runs while this process starts.
SEARCH_SECONDS = 55
FETCH_SECONDS = 26

# Past about this, dsh drops the middle of a result: 0.1 counts 50,000 bytes, 0.2 counts 12,500
# tokens of four UTF-16 units.
RESULT_BYTES = 49_900
