"""Labelled datasets, their splits and the training crops made from them."""
