"""One module for each kind of entry point. Each turns its conventions into an Interface."""
