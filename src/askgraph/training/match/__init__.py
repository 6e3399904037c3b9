"""Training the `match` ranker."""
