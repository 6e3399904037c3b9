"""Rebuilds the shipped model: `python -m recipe DATA`."""
