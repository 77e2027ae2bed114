"""The `shadergen` command, which parses arguments, calls the API and prints. Start at `main.py`."""
