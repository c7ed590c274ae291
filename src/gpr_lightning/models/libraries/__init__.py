"""Baselines whose layers and losses come from torchvision and transformers, without their resizing."""
