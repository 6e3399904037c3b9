"""The one form of a result, and the ways to show it."""
