"""Detection metrics and their statistics."""
