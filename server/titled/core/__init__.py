"""The title rules as pure functions: no I/O, clock or await."""
