"""A small book of our own making, for the demo and the tests."""
