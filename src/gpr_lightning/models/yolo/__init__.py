"""The YOLO releases that the papers use as baselines, built from this package's blocks."""
