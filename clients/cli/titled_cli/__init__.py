"""The `titled` command: a JSON-RPC client of the daemon, with no title logic of its own."""
