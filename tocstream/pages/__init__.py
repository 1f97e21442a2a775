"""A file becomes pages; a page becomes a layout."""
