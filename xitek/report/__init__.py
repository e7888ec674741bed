"""The verdict in plain words, and the self-contained HTML report."""
