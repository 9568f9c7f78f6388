"""Split, rank, select and paginate a page's text."""
