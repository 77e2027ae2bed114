"""What every layer needs: diagnostics, limits, files, outside tools and the worker process."""
