"""Worker processes, and how long jobs report their progress."""
