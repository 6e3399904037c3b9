"""Training the `cross` ranker."""
