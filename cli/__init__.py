"""The metaembed command."""
