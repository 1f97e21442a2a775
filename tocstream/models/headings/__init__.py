"""The random forests that find headings and nest them, and their features."""
