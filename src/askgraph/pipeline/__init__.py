"""From a question to a result: link, search, rank, decide."""
