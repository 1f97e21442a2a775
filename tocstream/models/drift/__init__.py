"""Noticing that a station, or the model that serves it, has got worse."""
