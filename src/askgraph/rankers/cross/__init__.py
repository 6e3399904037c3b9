"""The `cross` ranker of Yan et al. 2021: one encoder reads the question with the paths."""
