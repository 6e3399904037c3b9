"""Training the `fusion` ranker."""
