"""The trained scorer: how likely each part of a page is to be its main content."""
