"""Builds the offline titler's weights. Not installed."""
