"""From finished vectors to files: a published build, or an export."""
