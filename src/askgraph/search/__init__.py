"""Queries: what they are, how they run and print, and how good ones are found."""
