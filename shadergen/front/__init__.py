"""From source text to a typed tree. Knows no target."""
