"""Validate and execute generated shaders in their real runtimes."""
