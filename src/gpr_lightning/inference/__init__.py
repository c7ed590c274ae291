"""The model file and the one path from an image to its boxes."""
