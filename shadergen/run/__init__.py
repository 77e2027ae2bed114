"""Validators and runtimes. They see only a shader's text and its reflection data."""
