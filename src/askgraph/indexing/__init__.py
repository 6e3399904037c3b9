"""From sources to an index, and back. Only `opening` is imported on the way to an answer."""
