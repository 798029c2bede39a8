"""The order among concepts."""
