"""Forward differentiation, for `@gradient`. `promises.differentiate` is the pass."""
