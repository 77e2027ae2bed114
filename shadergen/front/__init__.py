"""From source text to a typed tree and its interface. Knows no target."""
