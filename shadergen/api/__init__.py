"""The documented Python functions."""
