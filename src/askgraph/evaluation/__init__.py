"""Scoring results against known answers."""
