"""From a lowered tree to shader text and its reflection data."""
