"""Showing a result: as a drawing, as plain text or as a data frame."""
