"""Finding the nodes that a question names."""
