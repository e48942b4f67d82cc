"""Alembic revisions of the vocabulary database."""
