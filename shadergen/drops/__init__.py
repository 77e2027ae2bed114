"""Write what a developer copies into an engine's project."""
