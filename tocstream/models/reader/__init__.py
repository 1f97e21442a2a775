"""The line reader that learns each book, and the verifier that labels its samples."""
