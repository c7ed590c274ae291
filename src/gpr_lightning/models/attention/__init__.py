"""The attention modules that the SESM-YOLO paper compares with SCSA. Each keeps its map's shape."""
