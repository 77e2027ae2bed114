"""Read the JSON that Shadertoy exports, and that its API returns."""
