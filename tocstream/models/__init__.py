"""All that learns."""
