"""From layouts to a table of contents: pure functions."""
