"""Pre-training of the shipped readers, on rendered and worn text."""
