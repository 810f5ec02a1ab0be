"""Sources of titles: the offline titler and the configured model."""
