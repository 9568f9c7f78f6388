"""Turn a URL into a page on this machine."""
