"""Augmented training samples, and the batches made of them."""
