"""Setting up the hooks of each host, and handling their events."""
