"""Take a source through the front end, the passes and a printer to one target's shader."""
