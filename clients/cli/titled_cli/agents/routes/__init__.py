"""How a title gets into each host."""
