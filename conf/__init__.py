"""Hydra configuration, shipped as `gpr_lightning.conf`."""
