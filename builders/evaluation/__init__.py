"""Benchmarks, the angle test and the report."""
