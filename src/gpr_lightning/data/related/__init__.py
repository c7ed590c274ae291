"""Finding the scans that show the same ground, so that no split leaks into another."""
