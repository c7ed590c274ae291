"""Typed, validated settings. Quick to import, so that a mistake is refused at once."""
