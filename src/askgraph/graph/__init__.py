"""The stored graph: its terms, its schema, and the memory-mapped index."""
