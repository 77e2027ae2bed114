"""The typed tree and the interface: what the front end makes and all later layers read."""
