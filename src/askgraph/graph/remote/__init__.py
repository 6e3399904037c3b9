"""The remote backend: a SPARQL endpoint, whose names and schema are indexed locally."""
