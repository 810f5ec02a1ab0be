"""The proxy between an Agent Client Protocol editor and its agent."""
