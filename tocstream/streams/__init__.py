"""The runtimes that move events between stages, and the line's producers and consumers."""
