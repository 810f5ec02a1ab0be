"""The wire contract. Kept empty so that a client pays only for the module it imports."""
