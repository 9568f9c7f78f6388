"""Value types, errors and limits."""
