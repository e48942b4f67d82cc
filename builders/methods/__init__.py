"""The mathematics: plain functions on arrays, with no I/O."""
