"""Lookup and queries on one open space. Knows nothing of HTTP."""
