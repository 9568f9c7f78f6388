"""Render script-built pages in the user's installed Chrome, Edge or Chromium."""
