"""Pavements and their defects, turned into labelled radargrams."""
