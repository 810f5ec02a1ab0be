"""`titled pick`: `browser` holds the state, `views` draws it, and `app` takes the keys."""
