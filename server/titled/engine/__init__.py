"""Runs the rules against a store and providers. It knows nothing of frames or pygls."""
