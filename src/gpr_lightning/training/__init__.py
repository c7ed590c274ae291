"""The training loop. The only package that knows Lightning and W&B."""
