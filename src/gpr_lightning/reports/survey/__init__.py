"""What `predict` writes: the list of defects, its map layer, labels to correct, and the report."""
