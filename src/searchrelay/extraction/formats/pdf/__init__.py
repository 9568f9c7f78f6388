"""PDF to Markdown: PDFium supplies characters and paths, and this package infers the layout."""
