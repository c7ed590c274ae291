"""The C2f units that the SESM-YOLO paper compares with its own. Each keeps its map's shape."""
