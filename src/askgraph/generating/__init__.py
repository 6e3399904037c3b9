"""Questions written from a graph itself, to show as examples or to train on."""
