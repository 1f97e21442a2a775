"""The stages (event in, events out) and the store."""
