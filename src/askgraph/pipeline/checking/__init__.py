"""Judging the candidates that a caller brings."""
