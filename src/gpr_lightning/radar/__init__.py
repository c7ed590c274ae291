"""Radargram processing, without PyTorch."""
