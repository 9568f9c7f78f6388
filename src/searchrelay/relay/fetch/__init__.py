"""The fetch pipeline."""
