"""The search pipeline."""
