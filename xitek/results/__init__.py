"""What `explore` and `evaluate` return, and the folders that hold it."""
