"""The `fusion` ranker, after TIGFORMER: a text encoder and a Graphormer over each candidate."""
