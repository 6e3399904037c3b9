"""askgraph against graphwalk and LlamaIndex, each in a process of its own."""
