"""The necks that the SESM-YOLO paper compares with its own, all on YOLOv8n's backbone."""
