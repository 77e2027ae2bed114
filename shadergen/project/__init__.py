"""What shadergen.toml says: sources, cases and settings."""
