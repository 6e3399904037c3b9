"""Models that score candidates, and the text encoder that they share."""
