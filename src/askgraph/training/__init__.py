"""Training a model from questions and their answers."""
