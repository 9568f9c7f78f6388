"""Worker processes that convert documents, and can be killed."""
